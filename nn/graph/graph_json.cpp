// A graph as JSON. docs/formats.md describes it.
#include <algorithm>
#include <array>

#include <snug/nn/graph/json.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

// Each in the order of its enumeration.
constexpr std::array kind_names{"input",       "convolution", "depthwise",    "linear",         "batch_norm",
                                "activation",  "max_pool",    "average_pool", "global_average", "add",
                                "concatenate", "drop_path",   "embedding",    "highway",        "lstm",
                                "lstm_memory", "multiply",    "scale"};
constexpr std::array activation_names{"none", "relu", "sigmoid", "tanh", "swish"};
constexpr std::array padding_names{"same", "valid", "shifted"};
constexpr std::array type_names{"float32", "int8"};

/// An absent key is the first value.
template <class Enum, std::size_t Count>
Enum named(const Json& json, const char* key, const std::array<const char*, Count>& names) {
  const std::string name = json.value(key, names[0]);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) fail<InputError>("unknown ", key, " '", name, "'");
  return static_cast<Enum>(found - names.begin());
}

Json layer_to_json(const Layer& layer) {
  Json json{{"kind", name_of(layer.kind)},
            {"inputs", layer.inputs},
            {"shape", {layer.shape.height, layer.shape.width, layer.shape.channels}}};
  if (!layer.name.empty()) json["name"] = layer.name;
  if (const Window& window = layer.window; window != Window{}) {
    json["window"] = {{"size", {window.size.rows, window.size.columns}},
                      {"stride", {window.stride.rows, window.stride.columns}},
                      {"dilation", window.dilation},
                      {"padding", padding_names[static_cast<int>(window.padding)]}};
  }
  if (layer.activation != Activation::none) json["activation"] = name_of(layer.activation);
  if (layer.bias) json["bias"] = true;
  for (const Source& source : layer.sources)
    json["sources"].push_back({{"name", source.name}, {"channels", source.channels}});
  if (layer.type != ElementType::float32)
    json.update({{"type", type_names[static_cast<int>(layer.type)]},
                 {"scale", layer.quantisation.scale},
                 {"zero", layer.quantisation.zero}});
  if (layer.training_only) json["training_only"] = true;
  if (layer.kind == LayerKind::embedding) json["entries"] = layer.entries;
  if (layer.factor != 1) json["factor"] = layer.factor;
  for (const auto& [activation, source] : layer.cell.nodes)
    json["nodes"].push_back({{"activation", name_of(activation)}, {"source", source}});
  if (layer.kind == LayerKind::highway) json["mean_of"] = layer.cell.outputs;
  return json;
}

Layer layer_from_json(const Json& json) {
  const auto extent = [](const Json& pair) {
    return Extent{whole_number(pair.at(0)), whole_number(pair.at(1))};
  };
  const Json& shape = json.at("shape");
  Layer layer{.kind = named<LayerKind>(json, "kind", kind_names),
              .name = json.value("name", ""),
              .shape = {whole_number(shape.at(0)), whole_number(shape.at(1)), whole_number(shape.at(2))},
              .activation = named<Activation>(json, "activation", activation_names),
              .bias = json.value("bias", false),
              .type = named<ElementType>(json, "type", type_names),
              .training_only = json.value("training_only", false),
              .entries = whole_number(json.value("entries", Json(0))),
              .factor = json.value("factor", 1.0F),
              .quantisation = {json.value("scale", 0.0F), whole_number(json.value("zero", Json(0)))}};
  for (const Json& node : json.value("nodes", Json::array()))
    layer.cell.nodes.push_back(
        {named<Activation>(node, "activation", activation_names), whole_number(node.at("source"))});
  for (const Json& node : json.value("mean_of", Json::array()))
    layer.cell.outputs.push_back(whole_number(node));
  for (const Json& input : json.at("inputs")) layer.inputs.push_back(whole_number(input));
  if (const auto window = json.find("window"); window != json.end()) {
    layer.window = {extent(window->at("size")), extent(window->at("stride")),
                    whole_number(window->at("dilation")), named<Padding>(*window, "padding", padding_names)};
  }
  for (const Json& source : json.value("sources", Json::array())) {
    layer.sources.push_back({source.at("name"), whole_number(source.at("channels"))});
  }
  return layer;
}

}  // namespace

const char* name_of(LayerKind kind) { return kind_names[static_cast<int>(kind)]; }
const char* name_of(Activation activation) { return activation_names[static_cast<int>(activation)]; }

Json graph_to_json(const Graph& graph) {
  Json json{{"layers", Json::array()}, {"outputs", graph.outputs()}, {"states", Json::array()}};
  for (const Layer& layer : graph.layers()) json["layers"].push_back(layer_to_json(layer));
  for (const StatePair& state : graph.states()) json["states"].push_back({state.input, state.output});
  return json;
}

Graph graph_from_json(const Json& json) {
  Graph graph;
  for (const Json& entry : json.at("layers")) {
    const Layer layer = layer_from_json(entry);
    if (const int index = graph.append(layer); graph[index].shape != layer.shape) {
      fail<InputError>("layer ", index, " gives ", graph[index].shape, ", not the stated ", layer.shape);
    }
  }
  for (const Json& output : json.at("outputs")) graph.add_output(whole_number(output));
  for (const Json& state : json.at("states"))
    graph.add_state({whole_number(state.at(0)), whole_number(state.at(1))});
  if (graph.outputs().empty()) fail<InputError>("the graph has no output");
  return graph;
}

}  // namespace snug
