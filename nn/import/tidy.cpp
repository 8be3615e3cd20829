#include <cmath>

#include <snug/nn/import/tidy.hpp>
#include <snug/tensor/elementwise.hpp>

namespace snug::onnx {
namespace {

/// For each layer, how often `output` and the layers that lead to it read it.
std::vector<int> count_readers(const Graph& graph, int output) {
  std::vector<int> readers(graph.size());
  readers[output] = 1;
  for (int index = output; index >= 0; --index) {
    if (readers[index] == 0) continue;
    for (const int input : graph[index].inputs) ++readers[input];
  }
  return readers;
}

/// x * scale + shift. Each is [channels].
struct Affine {
  Tensor scale, shift;
};

Affine affine_of(const Layer& depthwise, const NamedTensors& weights) {
  const Shape shape{depthwise.shape.channels};
  return {weights.at(depthwise.name + ".weight").reshape(shape),
          depthwise.bias ? weights.at(depthwise.name + ".bias") : Tensor::zeros(shape)};
}

/// Leaves `normalisation` as it is, and returns false, if a deviation would not be positive.
bool fold_into(Normalisation& normalisation, const Affine& affine) {
  Normalisation result = normalisation;
  for (std::size_t c = 0; c < result.mean.size(); ++c) {
    result.deviation[c] /= affine.scale.data()[c];
    result.mean[c] -= affine.shift.data()[c] * result.deviation[c];
    if (!std::isfinite(result.mean[c]) || result.deviation[c] <= 0) return false;
  }
  normalisation = std::move(result);
  return true;
}

/// Returns false for a layer that has neither a filter nor a batch norm's gain.
bool fold_into(Layer& layer, NamedTensors& weights, const Affine& affine) {
  if (!layer.has_weights() && layer.kind != LayerKind::batch_norm) return false;
  const int channels = layer.shape.channels;
  Tensor& factors = weights.at(layer.name + (layer.has_weights() ? ".weight" : ".gain"));
  const Tensor rows = factors.reshape({channels, static_cast<int>(factors.count() / channels)});
  factors = (rows * affine.scale.reshape({channels, 1})).reshape(factors.shape());
  Tensor& bias = weights[layer.name + ".bias"];
  bias = bias ? bias * affine.scale + affine.shift : affine.shift;
  layer.bias = layer.has_weights();
  return true;
}

}  // namespace

Model tidy(const Model& model, int output) {
  const std::vector<int> readers = count_readers(model.graph, output);
  Model result = model;
  std::vector<Layer> layers;
  std::vector<int> moved_to(model.graph.size());
  const auto fold = [&](const Layer& layer) {
    if (layer.kind != LayerKind::depthwise || layer.window != Window{} || readers[layer.inputs[0]] > 1)
      return false;
    Layer& before = layers[moved_to[layer.inputs[0]]];
    const Affine affine = affine_of(layer, model.weights);
    return before.kind == LayerKind::input ? fold_into(result.normalisation, affine)
                                           : fold_into(before, result.weights, affine);
  };
  for (int index = 0; index <= output; ++index) {
    const Layer& layer = model.graph[index];
    if (readers[index] == 0) continue;
    if (fold(layer)) {
      moved_to[index] = moved_to[layer.inputs[0]];
      continue;
    }
    moved_to[index] = static_cast<int>(layers.size());
    for (int& input : layers.emplace_back(layer).inputs) input = moved_to[input];
  }

  result.graph = {};
  for (const Layer& layer : layers) result.graph.append(layer);
  result.graph.add_output(moved_to[output]);
  NamedTensors used;
  for (const ParameterSpec& spec : result.graph.parameters()) used[spec.name] = result.weights.at(spec.name);
  result.weights = std::move(used);
  return result;
}

}  // namespace snug::onnx
