#include <algorithm>
#include <cmath>

#include <snug/nn/graph/files.hpp>
#include <snug/nn/graph/json.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/graph/recurrent.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-model";
constexpr int version = 2;

void validate(const Model& model) {
  for (const Layer& layer : model.graph.layers()) {
    for (const ParameterSpec& spec : model.graph.parameters(layer)) {
      const auto found = model.weights.find(spec.name);
      if (found == model.weights.end() || found->second.shape() != spec.shape) {
        fail<InputError>("the graph needs a tensor '", spec.name, "' of shape ", spec.shape);
      }
      const auto allowed = [&, whole = model.graph.is_int8() && spec.role == Role::weight](float x) {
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
  if (text) {
    require_language_model(model.graph);
    for (const std::string_view token : {unknown_token, end_token}) {
      if (std::ranges::count(model.labels, token) != 1)
        fail<InputError>("the vocabulary needs ", token, " once");
    }
    return;
  }
  if (!model.graph.states().empty() || recurrent_cell(model.graph))
    fail<InputError>("a picture model has no state");
  const auto& [mean, deviation] = model.normalisation;
  if (std::ssize(mean) != input.channels || deviation.size() != mean.size() ||
      std::ranges::min(deviation) <= 0) {
    fail<InputError>("the preprocessing needs a mean and a positive deviation for each of ", input.channels,
                     " channels");
  }
}

void read_preprocessing(const Json& json, Model& model) {
  if (model.graph.task().text) {
    const auto* rule = std::ranges::find(token_rule_names, json.at("tokens").get<std::string>());
    if (rule == token_rule_names.end()) fail<InputError>("unknown token rule ", json["tokens"]);
    model.tokens = static_cast<TokenRule>(rule - token_rule_names.begin());
    return;
  }
  if (json.at("resize") != resize_rule) fail<InputError>("unknown resize rule ", json["resize"]);
  json.at("mean").get_to(model.normalisation.mean);
  json.at("deviation").get_to(model.normalisation.deviation);
}

}  // namespace

void save_model(const Model& model, const std::filesystem::path& path) {
  write_file(path, model_to_bytes(model));
}

std::string model_to_bytes(const Model& model) {
  validate(model);
  const Json preprocessing = model.graph.task().text
                                 ? Json{{"tokens", token_rule_names[static_cast<int>(model.tokens)]}}
                                 : Json{{"mean", model.normalisation.mean},
                                        {"deviation", model.normalisation.deviation},
                                        {"resize", resize_rule}};
  std::set<std::string> bytes;
  for (const ParameterSpec& spec : model.graph.parameters()) {
    if (model.graph.is_int8() && spec.role == Role::weight) bytes.insert(spec.name);
  }
  return to_safetensors({model.weights,
                         {{"format", format},
                          {"version", std::to_string(version)},
                          {"graph", to_text(graph_to_json(model.graph))},
                          {"preprocessing", to_text(preprocessing)},
                          {"labels", to_text(model.labels)}},
                         bytes});
}

Model model_from_bytes(std::string_view bytes) {
  TensorFile file = from_safetensors(bytes);
  require_format(file, format, version);
  const auto field = [&](const char* key) {
    if (!file.metadata.contains(key))
      fail<InputError>("not a ", format, " file: its metadata has no '", key, "'");
    return parse_json(file.metadata[key]);
  };
  Model model{graph_from_json(field("graph")), std::move(file.tensors)};
  read_preprocessing(field("preprocessing"), model);
  field("labels").get_to(model.labels);
  validate(model);
  return model;
}

Model load_model(const std::filesystem::path& path) {
  return parse_file(path, model_from_bytes, largest_data_file);
}

}  // namespace snug
