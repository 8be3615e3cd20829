#include <algorithm>

#include <snug/nn/graph/files.hpp>
#include <snug/nn/graph/json.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-model";
constexpr int version = 1;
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
  const auto [input, classes] = model.graph.task();
  if (model.graph[model.graph.outputs()[0]].shape.pixels() != 1)
    fail<InputError>("the graph's output is not a vector");
  if (std::ssize(model.labels) != classes)
    fail<InputError>(model.labels.size(), " labels for ", classes, " classes");
  const auto& [mean, deviation] = model.normalisation;
  if (std::ssize(mean) != input.channels || deviation.size() != mean.size() ||
      std::ranges::min(deviation) <= 0) {
    fail<InputError>("the preprocessing needs a mean and a positive deviation for each of ", input.channels,
                     " channels");
  }
}

}  // namespace

void save_model(const Model& model, const std::filesystem::path& path) {
  validate(model);
  const Json preprocessing{{"mean", model.normalisation.mean},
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
    const Json preprocessing = field("preprocessing");
    if (preprocessing.at("resize") != resize_rule)
      fail<InputError>("unknown resize rule ", preprocessing["resize"]);
    Model model{graph_from_json(field("graph")), std::move(file.tensors)};
    preprocessing.at("mean").get_to(model.normalisation.mean);
    preprocessing.at("deviation").get_to(model.normalisation.deviation);
    field("labels").get_to(model.labels);
    validate(model);
    return model;
  });
}

}  // namespace snug
