#include <algorithm>
#include <cmath>
#include <unordered_set>

#include <snug/nn/graph/graph.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr int longest_side = 4096, most_channels = 1 << 20, most_layers = 200'000;
constexpr long long most_values = 1 << 28;

template <class Error = std::invalid_argument, class... Parts>
void require(bool holds, const Layer& layer, const Parts&... cause) {
  if (!holds) fail<Error>("layer '", layer.name, "': ", cause...);
}

void require_sane(const Layer& layer, const MapShape& shape) {
  require(std::min({shape.height, shape.width, shape.channels}) >= 1 &&
              std::max(shape.height, shape.width) <= longest_side && shape.channels <= most_channels &&
              shape.channels <= most_values / shape.pixels(),
          layer, "the shape ", shape, " is empty or too large");
}

std::vector<ParameterSpec> cell_parameters(const Layer& layer) {
  const int units = layer.shape.channels;
  std::vector<ParameterSpec> specs;
  const auto add_matrices = [&](const std::string& source, const auto& gates) {
    for (const char* gate : gates)
      specs.push_back({layer.name + source + gate + ".weight", {units, units}, Role::weight});
  };
  if (layer.kind == LayerKind::highway) {
    for (int node = -1; node < layer.cell.size(); ++node)
      add_matrices(node < 0 ? ".input." : ".node" + std::to_string(node) + ".",
                   std::array{"gate", "candidate"});
    return specs;
  }
  add_matrices(".input.", lstm_gate_names);
  add_matrices(".hidden.", lstm_gate_names);
  for (const char* gate : lstm_gate_names)
    specs.push_back({layer.name + ".input." + gate + ".bias", {units}, Role::bias});
  return specs;
}

}  // namespace

int Quantisation::nearest(double value) const {
  return static_cast<int>(std::clamp(std::round(value / scale) + zero, -128.0, 127.0));
}

bool Layer::keeps_scale() const {
  return kind == LayerKind::max_pool || kind == LayerKind::average_pool || kind == LayerKind::concatenate ||
         (kind == LayerKind::activation && activation == Activation::relu);
}

void Graph::require_quantisation(const Layer& layer) const {
  require(layers_.empty() || layer.type == layers_[0].type, layer, "float32 and int8 cannot be mixed");
  if (layer.type != ElementType::int8) return;
  const auto [scale, zero] = layer.quantisation;
  require(scale > 1e-12F && scale < 1e12F && zero >= -128 && zero <= 127, layer,
          "its scale or zero point is out of range");
  const bool other = layer.kind == LayerKind::input || layer.kind == LayerKind::global_average ||
                     layer.kind == LayerKind::add || layer.kind == LayerKind::activation;
  require(layer.has_weights() ? layer.bias && layer.sources.empty() : layer.keeps_scale() || other, layer,
          "it has no int8 form");
  for (const int input : layer.inputs)
    require(!layer.keeps_scale() || layers_[input].quantisation == layer.quantisation, layer,
            "it must keep its inputs' scale");
}

Graph Graph::edited(const std::function<void(int, Layer&)>& edit) const {
  Graph graph;
  for (Layer layer : layers_) {
    edit(graph.size(), layer);
    graph.append(std::move(layer));
  }
  for (const int output : outputs_) graph.add_output(output);
  for (const StatePair& state : states_) graph.add_state(state);
  return graph;
}

Graph Graph::with_framing(const Framing& framing) const {
  Graph graph = *this;
  graph.layers_.at(0).framing = framing;
  return graph;
}

Task Graph::task() const {
  return {{layers_.at(0).shape, layers_[0].framing},
          layers_.at(outputs_.at(0)).shape.channels,
          size() > 1 && layers_[1].kind == LayerKind::embedding};
}

void Graph::require_layer(int index) const {
  if (index < 0 || index >= size()) fail("graph: there is no layer ", index, " among the first ", size());
}

MapShape Graph::infer_shape(const Layer& layer) const {
  using enum LayerKind;
  const std::size_t count = layer.inputs.size();
  const std::size_t wanted = layer.kind == input                               ? 0
                             : layer.kind == lstm                              ? 3
                             : layer.kind == highway || layer.kind == multiply ? 2
                                                                               : 1;
  require(count == wanted || (count > 1 && (layer.kind == add || layer.kind == concatenate)), layer,
          "it cannot have ", count, " inputs");
  if (layer.kind == input) return layer.shape;

  const bool pool = layer.kind == max_pool || layer.kind == average_pool;
  require(layer.window == Window{} || pool || layer.kind == convolution || layer.kind == depthwise, layer,
          "this kind has no window");
  require(layer.window.padding != Padding::shifted || layer.kind == convolution, layer,
          "it cannot be shifted");
  require(layer.window.dilation == 1 || !pool, layer, "a pool cannot be dilated");
  MapShape shape = layer.window.output(input_shape(layer), input_shape(layer).channels);
  long long in_sources = 0;
  for (const Source& source : layer.sources)
    in_sources += source.channels > 0 ? source.channels : most_values;
  require(layer.sources.empty() ||
              (in_sources == shape.channels && (layer.kind == convolution || layer.kind == linear)),
          layer, "its sources do not split its input channels");

  require((layer.kind != linear && layer.kind != highway && layer.kind != lstm) || shape.pixels() == 1, layer,
          "it takes a vector, got ", shape);
  require(
      layer.kind != embedding || (shape == MapShape{} && layer.entries > 0 && layer.entries <= most_channels),
      layer, "an embedding takes one number, and has 1 to ", most_channels, " entries");
  require(layer.kind != lstm_memory || layers_[layer.inputs[0]].kind == lstm, layer, "it must read an LSTM");
  if (layer.kind == highway) layer.cell.validate();
  if (layer.kind == convolution || layer.kind == linear || layer.kind == embedding)
    shape.channels = layer.shape.channels;
  if (layer.kind == global_average) shape.height = shape.width = 1;
  for (std::size_t i = 1; i < count; ++i) {
    const MapShape& other = layers_[layer.inputs[i]].shape;
    require(other.height == shape.height && other.width == shape.width &&
                (layer.kind == concatenate || other == shape),
            layer, "its inputs of ", input_shape(layer), " and ", other, " do not match");
    if (layer.kind == concatenate)
      shape.channels = std::min(shape.channels + other.channels, most_channels + 1);
  }
  return shape;
}

int Graph::append(Layer layer) {
  for (const int input : layer.inputs) {
    require_layer(input);
    layer.training_only = layer.training_only || layers_[input].training_only;
  }
  layer.shape = infer_shape(layer);
  require_sane(layer, layer.shape);
  require<InputError>(size() < most_layers, layer, "the graph is over the limit of ", most_layers, " layers");
  if (!layer.inputs.empty()) {
    const bool mixes = (layer.has_weights() && layer.kind != LayerKind::depthwise) ||
                       layer.kind == LayerKind::highway || layer.kind == LayerKind::lstm;
    const double rows = mixes ? input_shape(layer).channels : std::max(layer.entries, 1);
    require<InputError>(rows * layer.shape.channels * layer.window.taps() <= most_values, layer,
                        "its weights are over the limit of ", most_values, " values");
  }
  require_quantisation(layer);
  layers_.push_back(std::move(layer));
  return size() - 1;
}

void Graph::add_output(int layer) {
  require_layer(layer);
  require(!outputs_.empty() || !layers_[layer].training_only, layers_[layer],
          "the first output is training-only");
  outputs_.push_back(layer);
}

void Graph::add_state(StatePair state) {
  require_layer(state.input);
  require_layer(state.output);
  const Layer& input = layers_[state.input];
  require(input.kind == LayerKind::input && input.shape == layers_[state.output].shape, input,
          "a state must be an input with its output's shape");
  states_.push_back(state);
}

std::vector<ParameterSpec> Graph::parameters(const Layer& layer) const {
  using enum LayerKind;
  const int channels = layer.shape.channels;
  std::vector<ParameterSpec> specs;
  if (layer.kind == batch_norm) {
    specs = {{layer.name + ".gain", {channels}, Role::gain},
             {layer.name + ".bias", {channels}, Role::bias},
             {layer.name + ".mean", {channels}, Role::running_mean},
             {layer.name + ".variance", {channels}, Role::running_variance}};
  } else if (layer.has_weights()) {
    const auto add_weight = [&](const std::string& prefix, int inputs) {
      const Extent size = layer.window.size;
      const Shape shape =
          layer.kind == linear ? Shape{channels, inputs} : Shape{channels, inputs, size.rows, size.columns};
      specs.push_back({prefix + ".weight", shape, Role::weight});
    };
    if (layer.sources.empty())
      add_weight(layer.name, layer.kind == depthwise ? 1 : input_shape(layer).channels);
    for (const Source& source : layer.sources) add_weight(layer.name + "." + source.name, source.channels);
    if (layer.bias) specs.push_back({layer.name + ".bias", {channels}, Role::bias});
    if (layer.type == ElementType::int8)
      specs.push_back({layer.name + ".scale", {channels}, Role::weight_scale});
  } else if (layer.kind == embedding) {
    specs = {{layer.name + ".weight", {layer.entries, channels}, Role::weight}};
  } else if (layer.kind == highway || layer.kind == lstm) {
    specs = cell_parameters(layer);
  }
  for (ParameterSpec& spec : specs) {
    spec.layer = layer.kind;
    spec.factor = layer.factor;
  }
  return specs;
}

std::vector<ParameterSpec> Graph::parameters() const {
  std::vector<ParameterSpec> all;
  std::unordered_set<std::string> seen;
  for (const Layer& layer : layers_) {
    for (ParameterSpec& spec : parameters(layer)) {
      if (seen.insert(spec.name).second) all.push_back(std::move(spec));
    }
  }
  return all;
}

std::vector<std::vector<int>> Graph::readers() const {
  std::vector<std::vector<int>> readers(layers_.size());
  for (int index = 0; index < size(); ++index) {
    for (const int input : layers_[index].inputs) readers[input].push_back(index);
  }
  for (const int output : outputs_) readers[output].push_back(size());
  for (const StatePair& state : states_) readers[state.output].push_back(size());
  return readers;
}

Graph Graph::for_inference() const {
  Graph graph;
  std::vector<int> moved_to(layers_.size(), -1);
  for (int index = 0; index < size(); ++index) {
    Layer layer = layers_[index];
    if (layer.training_only) continue;
    for (int& input : layer.inputs) input = moved_to[input];
    moved_to[index] = layer.kind == LayerKind::drop_path ? layer.inputs[0] : graph.append(layer);
  }
  for (const int output : outputs_) {
    if (moved_to[output] >= 0) graph.add_output(moved_to[output]);
  }
  for (const StatePair& state : states_) graph.add_state({moved_to[state.input], moved_to[state.output]});
  return graph;
}

}  // namespace snug
