#include <algorithm>
#include <bit>
#include <cmath>

#include <snug/nn/graph/model.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json_field.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/models/signal_network.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-model";
constexpr int version = 3;
constexpr const char* seen_tensor = "seen";  // I8 [fingerprints, 6]: their bytes, the lowest first
// I8 [rows, features], F32 [rows], and F32 [2]: the largest novelty and the least contrast.
constexpr const char *table_tensor = "#novelty.table", *scales_tensor = "#novelty.scales",
                     *limits_tensor = "#novelty.limits";

// F32 [2 + 2 situations]: the members of a WordMixture, in their order.
constexpr const char* mixture_tensor = "#mixture";
using MixtureValues = std::array<float, sizeof(WordMixture) / sizeof(float)>;

Framing read_framing(const JsonField& field) {
  Framing framing{
      static_cast<Frame>(field["resize"].one_of({resize_rule_names.begin(), resize_rule_names.end()}))};
  if (field.has("range")) {
    const std::vector<JsonField> ends = field["range"].items(2, 2);
    framing.range = {ends[0].whole_number(), ends[1].whole_number()};
  }
  if (const auto [low, high] = framing.range; low < 0 || low >= high || high > ValueRange{}.high)
    fail<InputError>("the range of 16-bit values, ", low, " to ", high, ", must rise within 0 to 65535");
  return framing;
}

void read_preprocessing(const JsonField& field, Model& model) {
  if (model.graph.task().text) {
    model.tokens =
        static_cast<TokenRule>(field["tokens"].one_of({token_rule_names.begin(), token_rule_names.end()}));
    for (const JsonField& entry : field.optional_items("capitals")) {
      const std::vector<JsonField> pair = entry.items(2, 2);
      model.capitals[pair[0].text()] = pair[1].text();
    }
    return;
  }
  if (!model.graph[0].framing.front_end) model.graph = model.graph.with_framing(read_framing(field));
  for (const JsonField& mean : field["mean"].items())
    model.normalisation.mean.push_back(static_cast<float>(mean.number()));
  for (const JsonField& deviation : field["deviation"].items())
    model.normalisation.deviation.push_back(static_cast<float>(deviation.number()));
}

Json preprocessing_to_json(const Model& model) {
  const auto [input, classes, text] = model.graph.task();
  if (text) {
    Json json{{"tokens", token_rule_names[static_cast<int>(model.tokens)]}};
    for (const auto& [token, spelling] : model.capitals)
      json["capitals"].push_back(Json::array({token, spelling}));
    return json;
  }
  Json json{{"mean", model.normalisation.mean}, {"deviation", model.normalisation.deviation}};
  if (!input.framing.front_end) json["resize"] = input.framing.resize_rule();
  if (const ValueRange range = input.framing.range; range != ValueRange{})
    json["range"] = {range.low, range.high};
  return json;
}

Tensor to_tensor(const Fingerprints& seen) {
  Tensor bytes = Tensor::uninitialised({static_cast<int>(seen.values().size()), fingerprint_bytes});
  for (float* to = bytes.data(); const Fingerprint value : seen.values()) {
    for (int byte = 0; byte < fingerprint_bytes; ++byte) *to++ = static_cast<std::int8_t>(value >> 8 * byte);
  }
  return bytes;
}

Fingerprints to_fingerprints(const Tensor& bytes) {
  std::vector<Fingerprint> values(bytes.count() / fingerprint_bytes);
  for (const float* from = bytes.data(); Fingerprint & value : values) {
    for (int byte = 0; byte < fingerprint_bytes; ++byte)
      value |= static_cast<Fingerprint>(static_cast<int>(*from++) & 0xFF) << 8 * byte;
  }
  return Fingerprints(std::move(values));
}

void add_novelty_test(const NoveltyTest& test, TensorFile& file) {
  file.tensors[table_tensor] =
      Tensor({test.rows(), test.features()}, std::vector<float>(test.table.begin(), test.table.end()));
  file.tensors[scales_tensor] = Tensor({test.rows()}, test.scales);
  file.tensors[limits_tensor] = Tensor({2}, {test.max_novelty, test.min_contrast});
  file.bytes.insert(table_tensor);
}

/// Takes its tensors out of `tensors`.
NoveltyTest extract_novelty_test(NamedTensors& tensors) {
  const auto extract = [&](const char* name) {
    const auto node = tensors.extract(name);
    if (!node) fail<InputError>("the novelty test needs a tensor '", name, "'");
    return std::vector(node.mapped().values().begin(), node.mapped().values().end());
  };
  const std::vector<float> table = extract(table_tensor), limits = extract(limits_tensor);
  if (limits.size() != 2) fail<InputError>("tensor '", limits_tensor, "' must hold two values");
  return {std::vector<std::int8_t>(table.begin(), table.end()), extract(scales_tensor), limits[0], limits[1]};
}

void validate(const NoveltyTest& test, const Graph& graph) {
  const int features = NoveltyTest::size_for(graph).features;
  if (features == 0 || test.rows() < NoveltyTest::first_direction_row ||
      std::ssize(test.table) != Index{test.rows()} * features)
    fail<InputError>("the novelty test is not of this graph's size, ", features, " features");
  const auto is_finite = [](float x) { return std::isfinite(x); };
  if (!std::ranges::all_of(test.scales, is_finite) || !is_finite(test.max_novelty) ||
      !is_finite(test.min_contrast))
    fail<InputError>("the novelty test holds a value that is not finite");
}

WordMixture to_mixture(const Tensor& tensor) {
  MixtureValues values{};
  if (tensor.count() != std::ssize(values))
    fail<InputError>("tensor '", mixture_tensor, "' must hold ", values.size(), " values");
  std::ranges::copy(tensor.values(), values.begin());
  return std::bit_cast<WordMixture>(values);
}

void validate_language_model(const Model& model) {
  require_language_model(model.graph);
  for (const std::string_view token : {unknown_token, end_token}) {
    if (std::ranges::count(model.labels, token) != 1)
      fail<InputError>("the vocabulary needs ", token, " once");
    if (std::ranges::find(model.labels, token) - model.labels.begin() >= embedding_of(model.graph).entries)
      fail<InputError>(token, " needs a row in the embedding");
  }
  if (embedding_of(model.graph).entries < std::ssize(model.labels) && model.labels[0] != unknown_token)
    fail<InputError>("words without a row in the embedding need ", unknown_token, " to come first");
  const WordMixture& mixture = model.mixture;
  bool is_sound =
      mixture.unknown_share > 0 && mixture.unknown_share <= 1 && mixture.boost >= 0 && mixture.boost <= 1;
  for (int i = 0; i < WordMixture::situations; ++i) {
    const float any = mixture.any_match[i], longest = mixture.longest_matches[i];
    is_sound = is_sound && any >= 0 && longest >= 0 && any + longest < 1;
  }
  if (!is_sound) fail<InputError>("tensor '", mixture_tensor, "' holds a value that is out of range");
}

/// Of the tensors and of the metadata that the model is made from, so a tool may add keys of its own. Each
/// 32-bit word goes through a one-to-one step, so any single changed value changes the result.
std::string checksum_of(const TensorFile& file) {
  std::uint64_t sum = 0;
  const auto add = [&](std::uint32_t word) { sum = std::rotl((sum ^ word) * 0x9E3779B97F4A7C15 + 1, 31); };
  for (const char* key : {"graph", "preprocessing", "labels", "credit"}) {
    if (!file.metadata.contains(key)) continue;
    for (const unsigned char byte : file.metadata.at(key)) add(byte);
  }
  for (const auto& [name, view] : file.tensors) {
    const Tensor tensor = view.contiguous();
    // An I8 tensor cannot hold a negative zero.
    for (const float value : tensor.values()) add(value == 0 ? 0 : std::bit_cast<std::uint32_t>(value));
  }
  return std::to_string(sum);
}

}  // namespace

void validate(const Model& model) {
  for (const Layer& layer : model.graph.layers()) {
    for (const ParameterSpec& spec : model.graph.parameters(layer)) {
      const auto found = model.weights.find(spec.name);
      if (found == model.weights.end() || found->second.shape() != spec.shape) {
        fail<InputError>("the graph needs a tensor '", spec.name, "' of shape ", spec.shape);
      }
      const auto allowed = [&, whole = model.graph.is_quantised() && spec.role == Role::weight](float x) {
        return whole ? std::abs(x) <= 127 && x == std::trunc(x)
                     : std::isfinite(x) && (x > 0 || spec.role != Role::weight_scale);
      };
      if (const Tensor values = found->second.contiguous(); !std::ranges::all_of(values.values(), allowed))
        fail<InputError>("tensor '", spec.name, "' holds a value that is out of range");
    }
  }
  const auto [input, classes, text] = model.graph.task();
  if (model.graph[model.graph.outputs()[0]].shape.pixels() != 1)
    fail<InputError>("the graph's output is not a vector");
  if (std::ssize(model.labels) != classes)
    fail<InputError>(model.labels.size(), " labels for ", classes, " classes");
  if (model.novelty_test) validate(*model.novelty_test, model.graph);
  if (text) return validate_language_model(model);
  if (input.framing.front_end) require_signal_network(model.graph);
  if (!input.framing.front_end || !recurrent_cell(model.graph)) {
    if (!model.graph.states().empty() || recurrent_cell(model.graph))
      fail<InputError>("a picture model has no state");
    if (model.graph.type() == ElementType::int8_weights)
      fail<InputError>("a picture model is float32 or int8");
  }
  const auto& [mean, deviation] = model.normalisation;
  if (std::ssize(mean) != input.channels || deviation.size() != mean.size() ||
      std::ranges::min(deviation) <= 0) {
    fail<InputError>("the preprocessing needs a mean and a positive deviation for each of ", input.channels,
                     " channels");
  }
}

void save_model(const Model& model, const std::filesystem::path& path) {
  write_file(path, model_to_bytes(model));
}

std::string model_to_bytes(const Model& model) {
  validate(model);
  TensorFile file{model.weights,
                  {{"format", format},
                   {"version", std::to_string(version)},
                   {"graph", to_text(graph_to_json(model.graph))},
                   {"preprocessing", to_text(preprocessing_to_json(model))},
                   {"labels", to_text(model.labels)}}};
  for (const ParameterSpec& spec : model.graph.parameters()) {
    if (model.graph.is_quantised() && spec.role == Role::weight) file.bytes.insert(spec.name);
  }
  if (!model.credit.empty()) file.metadata["credit"] = model.credit;
  if (!model.seen.empty()) {
    file.tensors[seen_tensor] = to_tensor(model.seen);
    file.bytes.insert(seen_tensor);
  }
  if (model.novelty_test) add_novelty_test(*model.novelty_test, file);
  if (model.mixture != WordMixture{}) {
    const auto values = std::bit_cast<MixtureValues>(model.mixture);
    file.tensors[mixture_tensor] =
        Tensor({static_cast<int>(values.size())}, std::vector(values.begin(), values.end()));
  }
  file.metadata["checksum"] = checksum_of(file);
  return to_safetensors(file);
}

Model model_from_bytes(std::string_view bytes) {
  TensorFile file = from_safetensors(bytes);
  require_format(file, format, version);
  for (const char* key : {"graph", "preprocessing", "labels"}) {
    if (!file.metadata.contains(key))
      fail<InputError>("not a ", format, " file: its metadata has no '", key, "'");
  }
  const auto field = [&](const char* key) { return parse_json(file.metadata[key]); };
  if (whole_number(field("version")) >= 3 && file.metadata["checksum"] != checksum_of(file))
    fail<InputError>("damaged: its checksum is wrong, as after a broken copy");
  Model model{graph_from_json(field("graph")), std::move(file.tensors)};
  model.credit = file.metadata["credit"];
  if (file.bytes.contains(seen_tensor))
    model.seen = to_fingerprints(model.weights.extract(seen_tensor).mapped());
  if (file.bytes.contains(table_tensor)) model.novelty_test = extract_novelty_test(model.weights);
  if (const auto mixture = model.weights.extract(mixture_tensor))
    model.mixture = to_mixture(mixture.mapped());
  read_preprocessing(JsonField(field("preprocessing"), "preprocessing"), model);
  const Json labels = field("labels");
  for (const JsonField& label : JsonField(labels, "labels").items()) model.labels.push_back(label.text());
  validate(model);
  return model;
}

Model load_model(const std::filesystem::path& path) {
  return parse_file(path, model_from_bytes, largest_data_file);
}

}  // namespace snug
