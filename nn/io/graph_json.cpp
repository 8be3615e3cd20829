// A graph as JSON. docs/formats.md describes it.

#include <snug/nn/io/front_end_json.hpp>
#include <snug/tensor/enumeration.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// The value whose name is under `key`. An absent key is the enumeration's first value.
template <class Enumeration>
Enumeration named(const JsonField& field, const char* key) {
  static const std::vector<Enumeration> values = all_values<Enumeration>();
  if (!field.has(key)) return values[0];
  std::vector<const char*> names;
  names.reserve(values.size());
  for (const Enumeration value : values) names.push_back(name_of(value));
  return values[field[key].one_of({names.begin(), names.end()})];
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
                      {"padding", name_of(window.padding)}};
    if (window.padding == Padding::symmetric)
      json["window"]["border"] = {window.border.rows, window.border.columns};
  }
  if (layer.activation != Activation::none) json["activation"] = name_of(layer.activation);
  if (layer.bias) json["bias"] = true;
  for (const Source& source : layer.sources)
    json["sources"].push_back({{"name", source.name}, {"channels", source.channels}});
  if (layer.type != ElementType::float32) json["type"] = name_of(layer.type);
  if (layer.type == ElementType::int8)
    json.update({{"scale", layer.quantisation.scale}, {"zero", layer.quantisation.zero}});
  if (layer.training_only) json["training_only"] = true;
  if (layer.framing.front_end) json["front_end"] = front_end_to_json(*layer.framing.front_end);
  if (layer.entries != 0) json["entries"] = layer.entries;
  if (layer.factor != 1) json["factor"] = layer.factor;
  if (layer.epsilon != batch_norm_epsilon) json["epsilon"] = layer.epsilon;
  if (layer.kind == LayerKind::dropout) json["probability"] = layer.probability;
  for (const auto& [activation, source] : layer.cell.nodes)
    json["nodes"].push_back({{"activation", name_of(activation)}, {"source", source}});
  if (layer.kind == LayerKind::highway) json["mean_of"] = layer.cell.outputs;
  return json;
}

Extent extent_from_json(const JsonField& field) {
  const std::vector<JsonField> pair = field.items(2, 2);
  return {pair[0].whole_number(), pair[1].whole_number()};
}

Layer layer_from_json(const JsonField& field) {
  const std::vector<JsonField> shape = field["shape"].items(3, 3);
  Layer layer{.kind = named<LayerKind>(field, "kind"),
              .shape = {shape[0].whole_number(), shape[1].whole_number(), shape[2].whole_number()},
              .activation = named<Activation>(field, "activation"),
              .bias = field.has("bias") && field["bias"].boolean(),
              .type = named<ElementType>(field, "type"),
              .training_only = field.has("training_only") && field["training_only"].boolean()};
  if (field.has("name")) layer.name = field["name"].text();
  if (field.has("front_end")) layer.framing.front_end = front_end_from_json(field["front_end"]);
  if (field.has("entries")) layer.entries = field["entries"].whole_number();
  if (field.has("factor")) layer.factor = static_cast<float>(field["factor"].number());
  if (field.has("epsilon")) layer.epsilon = static_cast<float>(field["epsilon"].number());
  if (layer.kind == LayerKind::dropout) layer.probability = static_cast<float>(field["probability"].number());
  if (field.has("scale")) layer.quantisation.scale = static_cast<float>(field["scale"].number());
  if (field.has("zero")) layer.quantisation.zero = field["zero"].whole_number();
  for (const JsonField& node : field.optional_items("nodes"))
    layer.cell.nodes.push_back({named<Activation>(node, "activation"), node["source"].whole_number()});
  for (const JsonField& node : field.optional_items("mean_of"))
    layer.cell.outputs.push_back(node.whole_number());
  for (const JsonField& input : field["inputs"].items()) layer.inputs.push_back(input.whole_number());
  if (field.has("window")) {
    const JsonField window = field["window"];
    layer.window = {.size = extent_from_json(window["size"]),
                    .stride = extent_from_json(window["stride"]),
                    .dilation = window["dilation"].whole_number(),
                    .padding = named<Padding>(window, "padding")};
    if (layer.window.padding == Padding::symmetric) layer.window.border = extent_from_json(window["border"]);
  }
  for (const JsonField& source : field.optional_items("sources"))
    layer.sources.push_back({source["name"].text(), source["channels"].whole_number()});
  return layer;
}

}  // namespace

Json graph_to_json(const Graph& graph) {
  Json json{{"layers", Json::array()}, {"outputs", graph.outputs()}, {"states", Json::array()}};
  for (const Layer& layer : graph.layers()) json["layers"].push_back(layer_to_json(layer));
  for (const StatePair& state : graph.states()) json["states"].push_back({state.input, state.output});
  return json;
}

Graph graph_from_json(const Json& json) {
  const JsonField field(json, "graph");
  Graph graph;
  for (const JsonField& entry : field["layers"].items()) {
    const Layer layer = layer_from_json(entry);
    if (const int index = graph.append(layer); graph[index].shape != layer.shape) {
      fail<InputError>("layer ", index, " gives ", graph[index].shape, ", not the stated ", layer.shape);
    }
  }
  for (const JsonField& output : field["outputs"].items()) graph.add_output(output.whole_number());
  for (const JsonField& state : field["states"].items()) {
    const std::vector<JsonField> ends = state.items(2, 2);
    graph.add_state({ends[0].whole_number(), ends[1].whole_number()});
  }
  if (graph.outputs().empty()) fail<InputError>("the graph has no output");
  return graph;
}

}  // namespace snug
