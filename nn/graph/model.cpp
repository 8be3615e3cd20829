#include <algorithm>

#include <snug/nn/graph/files.hpp>
#include <snug/nn/graph/json.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/graph/recurrent.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-model";
constexpr int version = 2;
constexpr const char* resize_rule = "centre-crop-area";  // that of fit_picture

void validate(const Model& model) {
  for (const Layer& layer : model.graph.layers()) {
    if (layer.type != ElementType::float32) fail<InputError>("layer '", layer.name, "' is not float32");
    for (const ParameterSpec& spec : model.graph.parameters(layer)) {
      const auto found = model.weights.find(spec.name);
      if (found == model.weights.end() || found->second.shape() != spec.shape) {
        fail<InputError>("the graph needs a tensor '", spec.name, "' of shape ", spec.shape);
      }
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
  validate(model);
  const Json preprocessing = model.graph.task().text
                                 ? Json{{"tokens", token_rule_names[static_cast<int>(model.tokens)]}}
                                 : Json{{"mean", model.normalisation.mean},
                                        {"deviation", model.normalisation.deviation},
                                        {"resize", resize_rule}};
  write_file(path, to_safetensors({model.weights,
                                   {{"format", format},
                                    {"version", std::to_string(version)},
                                    {"graph", to_text(graph_to_json(model.graph))},
                                    {"preprocessing", to_text(preprocessing)},
                                    {"labels", to_text(model.labels)}}}));
}

Model load_model(const std::filesystem::path& path) {
  return parse_file(path, [](const std::string& bytes) {
    TensorFile file = from_safetensors(bytes);
    const auto field = [&](const char* key) {
      if (!file.metadata.contains(key))
        fail<InputError>("not a ", format, " file: its metadata has no '", key, "'");
      return Json::parse(file.metadata[key]);
    };
    require_format({{"format", file.metadata["format"]}, {"version", field("version")}}, format, version);
    Model model{graph_from_json(field("graph")), std::move(file.tensors)};
    read_preprocessing(field("preprocessing"), model);
    field("labels").get_to(model.labels);
    validate(model);
    return model;
  });
}

}  // namespace snug
