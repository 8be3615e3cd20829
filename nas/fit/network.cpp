#include <filesystem>

#include <snug/apps/cli/units.hpp>
#include <snug/apps/network.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/spaces/recurrent_space.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json_field.hpp>
#include <snug/nn/models/genotype.hpp>
#include <snug/nn/models/mobilenets.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/models/recurrent.hpp>

namespace snug {
namespace {

constexpr const char* named_models =
    "ultra-thin-mobilenet, mobilenet-v1, separable-mobilenet, shallow-mobilenet, resnet-8, enas-cnn, "
    "enas-rnn, lstm";
constexpr int default_hidden = 256;

struct SavedCells {
  Genotype genotype;
  CellSize size;
};

struct SavedHighway {
  HighwayCell cell;
  int hidden = default_hidden;
};

Blueprint sized(const SavedCells& saved, const SizeOptions& options) {
  return {false, [saved, size = options.cells(saved.size)](const Task& task, Purpose purpose) {
            return build_cell_network(saved.genotype, size, task, purpose);
          }};
}

Blueprint sized(const SavedHighway& saved, const SizeOptions& options) {
  return {true,
          [saved, hidden = options.hidden_units(saved.hidden)](const Task& task, Purpose) {
            return highway_model(saved.cell, hidden, task.classes);
          },
          darts_text_recipe};
}

Blueprint parse_architecture(const std::string& name, std::string_view text, const std::string& genotype_name,
                             const SizeOptions& options) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (!name.ends_with(".json") && (start == std::string_view::npos || text[start] != '{')) {
    const auto genotype = parse_genotype(text, genotype_name);
    const auto* cell = std::get_if<HighwayCell>(&genotype);
    return cell ? sized(SavedHighway{*cell}, options)
                : sized(SavedCells{std::get<Genotype>(genotype)}, options);
  }
  if (!genotype_name.empty())
    fail<InputError>("it holds one architecture, so leave out ':", genotype_name, "'");
  const Json json = parse_json(text);
  const std::unique_ptr<SearchSpace> space = space_from_json(json);
  const Architecture choices = choices_from_json(*space, JsonField(json)["choices"].json());
  const std::optional<InputShape> input = input_from_json(json);
  if (const auto* cells = dynamic_cast<const CellSpace*>(space.get())) {
    Blueprint network = sized(SavedCells{cells->genotype(choices), cells->settings().size}, options);
    network.input = input ? InputOptions::of(*input) : InputOptions{.square = true};
    return network;
  }
  if (const auto* recurrent = dynamic_cast<const RecurrentSpace*>(space.get()))
    return sized(SavedHighway{recurrent->cell(choices), recurrent->hidden(choices)}, options);
  options.require_none("a compact network");
  const CompactNetwork network = dynamic_cast<const CompactSpace&>(*space).network(choices);
  // The choice decides the height, since someone may have edited it.
  return {.build = [network](const Task& task, Purpose) { return build_compact(network, task); },
          .input = input ? InputOptions::of({at_resolution(*input, network.resolution), input->framing})
                         : InputOptions{.height = network.resolution, .square = true, .fixed = true}};
}

}  // namespace

std::vector<Option> SizeOptions::options() {
  return {
      whole_option("--repeats", repeats, 1, 100, "Normal cells in each of a cell network's three stacks"),
      whole_option("--filters", filters, 2, 4096, "Filters of a cell network's first stack"),
      whole_option("--hidden", hidden, 1, most_hidden, "Units of a recurrent network's state and embedding"),
      option("--width", "X", width, parse_positive, "Multiplies a MobileNet's channels")};
}

CellSize SizeOptions::cells(const CellSize& defaults) const {
  SizeOptions others = *this;
  const CellSize size{std::exchange(others.repeats, 0), std::exchange(others.filters, 0)};
  others.require_none("a cell network");
  return {size.repeats > 0 ? size.repeats : defaults.repeats,
          size.filters > 0 ? size.filters : defaults.filters};
}

int SizeOptions::hidden_units(int otherwise) const {
  SizeOptions others = *this;
  others.hidden = 0;
  others.require_none("a recurrent network");
  return hidden > 0 ? hidden : otherwise;
}

double SizeOptions::multiplier(double otherwise) const {
  SizeOptions others = *this;
  others.width = 0;
  others.require_none("a MobileNet");
  if (width > 8) fail<InputError>("--width: at most 8, got ", width);
  return width > 0 ? width : otherwise;
}

void SizeOptions::require_none(const std::string& name) const {
  if (width > 0) fail<InputError>("--width is for MobileNets, not ", name);
  if (repeats > 0 || filters > 0)
    fail<InputError>("--repeats and --filters are for cell networks, not ", name);
  if (hidden > 0) fail<InputError>("--hidden is for recurrent networks, not ", name);
}

std::vector<Option> NetworkOptions::options(bool or_model) {
  const std::string help = std::string(or_model ? "A model file, " : "") + named_models +
                           ", an architecture.json or a DARTS genotype (FILE or FILE:NAME)";
  return join(
      {{required_text("ARCH", "ARCH", name, help.c_str()),
        choice_option("--activation", {"relu", "swish"}, activation, "In place of a picture network's own")},
       size.options()});
}

Blueprint NetworkOptions::blueprint() const {
  Blueprint network = as_published();
  if (activation.empty()) return network;
  if (network.text) fail<InputError>("--activation is for picture networks");
  network.build = [build = network.build, kind = activation == "swish"
                                                     ? Activation::swish
                                                     : Activation::relu](const Task& task, Purpose purpose) {
    return build(task, purpose).edited([=](int, Layer& layer) {
      if (layer.kind == LayerKind::activation) layer.activation = kind;
    });
  };
  return network;
}

Blueprint NetworkOptions::as_published() const {
  if (is_model()) fail<InputError>(name, ": a trained model; this needs an architecture");
  if (name == "enas-cnn") return sized(SavedCells{enas_cells()}, size);
  if (name == "enas-rnn") return sized(SavedHighway{enas_highway_cell(), default_hidden}, size);
  if (name == "lstm")
    return {true,
            [hidden = size.hidden_units(default_hidden)](const Task& task, Purpose) {
              return lstm_model(hidden, task.classes);
            },
            darts_text_recipe};
  using enum MobileNet;
  for (const auto& [known, kind] : {std::pair{"mobilenet-v1", v1},
                                    {"separable-mobilenet", separable},
                                    {"shallow-mobilenet", shallow},
                                    {"ultra-thin-mobilenet", ultra_thin}}) {
    if (name != known) continue;
    return {false,
            [which = kind, width = size.multiplier(kind == ultra_thin ? 0.69 : 1)](
                const Task& task, Purpose) { return mobilenet(which, width, task); },
            mobilenet_recipe};
  }
  if (name == "resnet-8") {
    size.require_none(name);
    return {false, [](const Task& task, Purpose) { return resnet_8(task); }};
  }
  std::error_code unreadable;
  // FILE:NAME chooses a genotype, unless a file has that whole name.
  const std::size_t colon = std::filesystem::exists(name, unreadable) ? std::string::npos : name.rfind(':');
  const std::string path = name.substr(0, colon),
                    genotype_name = colon == std::string::npos ? "" : name.substr(colon + 1);
  if (!std::filesystem::exists(path, unreadable))
    fail<InputError>(name, ": no such file, nor a named model (", named_models, ")");
  const bool folder = std::filesystem::is_directory(path, unreadable);
  return parse_file(folder ? path + "/architecture.json" : path, [&](const std::string& text) {
    Blueprint result = parse_architecture(path, text, genotype_name, size);
    result.build(result.text ? Task::words() : Task{},
                 Purpose::inference);  // so that a fault in its sizes names the file
    return result;
  });
}

Model NetworkOptions::load(DataOptions data) const {
  if (is_model()) {
    size.require_none("a trained model");
    if (!activation.empty()) fail<InputError>("--activation cannot change a trained model");
    return load_model(name);
  }
  const Blueprint network = blueprint();
  data.input = data.input.or_else(network.input);
  if (data.path.empty()) return {network.build(data.usual_task(network.text), Purpose::inference)};
  const Data loaded(data, network.text);
  loaded.announce();
  return {.graph = network.build(loaded.task(), Purpose::inference), .labels = loaded.labels()};
}

}  // namespace snug
