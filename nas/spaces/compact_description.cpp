#include <algorithm>
#include <charconv>

#include <snug/nas/spaces/compact_description.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// Reads words and numbers from the front of a text, and passes over the space between them.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) { advance(0); }

  bool is_done() const { return rest_.empty(); }

  bool accept(std::string_view word) {
    const bool found = rest_.starts_with(word);
    if (found) advance(word.size());
    return found;
  }

  void expect(std::string_view word) {
    if (!accept(word)) refuse("'", word, "'");
  }

  int number(const char* what, int maximum) {
    int value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 1 || value > maximum) refuse(what, " of 1 to ", maximum);
    advance(end - rest_.data());
    return value;
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... expected) const {
    constexpr std::size_t shown = 24;
    if (is_done()) fail<InputError>("the description ends where it needs ", expected...);
    fail<InputError>("the description needs ", expected..., " at '",
                     rest_.substr(0, std::min(shown, rest_.find('\n'))), "'");
  }

 private:
  void advance(std::size_t count) {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n", count)));
  }

  std::string_view rest_;
};

/// Such as "24" or "24/2".
std::pair<int, int> width_and_stride(Reader& reader) {
  const int width = reader.number("a width", compact_limits::max_width);
  return {width, reader.accept("/") ? reader.number("a stride", compact_limits::max_stride) : 1};
}

/// Such as "3 inverted 5x5 of 48/2 x4 +se".
Stage read_stage(Reader& reader) {
  Stage stage{.depth = reader.number("an activation, a head or a depth", compact_limits::max_depth)};
  const auto* block =
      std::ranges::find_if(block_names, [&](const char* name) { return reader.accept(name); });
  if (block == block_names.end()) reader.refuse("separable, pooled, inverted or dense");
  stage.block = static_cast<BlockKind>(block - block_names.begin());
  const bool is_dense = stage.block == BlockKind::dense;
  stage.kernel = reader.accept("3x3") ? 3 : !is_dense && reader.accept("5x5") ? 5 : 0;
  if (stage.kernel == 0) reader.refuse(is_dense ? "3x3" : "3x3 or 5x5");
  reader.expect("of");
  std::tie(stage.width, stage.stride) = width_and_stride(reader);
  if (stage.block == BlockKind::inverted && reader.accept("x"))
    stage.expansion = reader.number("an expansion", compact_limits::max_expansion);
  stage.excites = reader.accept("+se");
  return stage;
}

std::optional<Activation> read_activation(Reader& reader) {
  for (const Activation activation : compact_activations) {
    if (reader.accept(name_of(activation))) return activation;
  }
  return std::nullopt;
}

}  // namespace

bool describes_compact_network(std::string_view text) {
  const std::size_t after_number = text.find_first_not_of("0123456789 \t\r\n");
  if (after_number == 0 || after_number == std::string_view::npos) return false;
  Reader reader(text.substr(after_number));
  return reader.accept("px") && reader.accept(",") && reader.accept("stem");
}

CompactNetwork parse_compact_network(std::string_view text) {
  Reader reader(text);
  CompactNetwork network{.resolution = reader.number("a height", compact_limits::max_resolution)};
  for (const char* word : {"px", ",", "stem"}) reader.expect(word);
  std::tie(network.stem_width, network.stem_stride) = width_and_stride(reader);
  for (reader.expect(",");; reader.expect(",")) {
    if (const std::optional<Activation> activation = read_activation(reader)) {
      network.activation = *activation;
      break;
    }
    if (network.head_width > 0) reader.refuse("relu, hard_swish or swish");
    if (reader.accept("head")) {
      network.head_width = reader.number("a width", compact_limits::max_width);
      continue;
    }
    if (std::ssize(network.stages) == compact_limits::max_stages)
      reader.refuse("an activation or a head after ", compact_limits::max_stages, " stages");
    network.stages.push_back(read_stage(reader));
  }
  if (!reader.is_done()) reader.refuse("to end");
  if (network.stages.empty())
    fail<InputError>("the description needs a stage, such as '2 separable 3x3 of 24/2'");
  return network;
}

Blueprint compact_blueprint(const CompactNetwork& network, const NetworkSize& size,
                            const std::optional<InputShape>& input) {
  size.require_none("a compact network");
  // The network decides the height, since someone may have edited it.
  return {.build = [network](const Task& task, Purpose) { return build_compact(network, task); },
          .input = input ? InputOptions::of({at_resolution(*input, network.resolution), input->framing})
                         : InputOptions{.height = network.resolution, .square = true, .fixed = true}};
}

}  // namespace snug
