#include <algorithm>
#include <cmath>

#include <snug/nn/import/network_builder.hpp>

namespace snug::onnx {
namespace {

/// Equal but for the rounding of constants such as 1/6.
bool nearly(float a, float b) {
  constexpr float tolerance = 2e-6F;
  return std::abs(a - b) <= tolerance;
}

}  // namespace

int NetworkBuilder::append(Layer layer, const std::vector<Tensor>& parameters) {
  Graph& graph = network_.graph;
  if (!parameters.empty()) layer.name = name_of(layer.kind) + std::to_string(graph.size());
  const int index = graph.append(std::move(layer));
  for (std::size_t i = 0; const ParameterSpec& spec : graph.parameters(graph[index])) {
    network_.weights[spec.name] = parameters.at(i++).reshape(spec.shape);
    weight_count_ += spec.shape.count();
  }
  return index;
}

Value NetworkBuilder::view(Value like, int layer) const {
  like.layer = layer;
  like.map = network_.graph[layer].shape;
  return like;
}

int NetworkBuilder::activation(int x, Activation kind) {
  return append({.kind = LayerKind::activation, .inputs = {x}, .activation = kind});
}

int NetworkBuilder::append_affine(int x, const Tensor& scale, const Tensor& shift) {
  const Shape shape{network_.graph[x].shape.channels};
  return append({.kind = LayerKind::depthwise, .inputs = {x}, .bias = true},
                {scale.broadcast_to(shape), shift.broadcast_to(shape)});
}

int NetworkBuilder::affine(int x, const Tensor& scale, const Tensor& shift) {
  const bool is_uniform = scale.count() == 1 && shift.count() == 1;
  return is_uniform ? affine(x, scale.item(), shift.item()) : append_affine(x, scale, shift);
}

NetworkBuilder::Affine NetworkBuilder::as_affine(int x) const {
  return affines_.contains(x) ? affines_.at(x) : Affine{x};
}

int NetworkBuilder::affine(int x, float scale, float shift) {
  const Affine inner = as_affine(x), both{inner.input, scale * inner.scale, scale * inner.shift + shift};
  if (nearly(both.scale, 1) && nearly(both.shift, 0)) return both.input;
  const int result = append_affine(both.input, Tensor::full({}, both.scale), Tensor::full({}, both.shift));
  affines_[result] = both;
  return result;
}

int NetworkBuilder::clip(int x, float low, float high) {
  require(low < high, "its lower bound must be below its upper one");
  if (std::isinf(low) && std::isinf(high)) return x;
  if (const auto inner = clips_.find(x); inner != clips_.end()) {  // such as a Min and then a Max
    const Clip both{inner->second.input, std::max(low, inner->second.low),
                    std::min(high, inner->second.high)};
    if (both.low < both.high) std::tie(x, low, high) = std::tie(both.input, both.low, both.high);
  }
  const int result = append_clip(x, low, high);
  clips_[result] = {x, low, high};
  return result;
}

int NetworkBuilder::append_clip(int x, float low, float high) {
  constexpr float largest_bound = 256;  // the shifts below would round small values away beside a larger one
  for (const float bound : {low, high})
    require(std::isinf(bound) || std::abs(bound) <= largest_bound, "snug cannot clip at ", bound);
  if (std::isinf(high)) return affine(activation(affine(x, 1, -low), Activation::relu), 1, low);
  if (std::isinf(low)) return affine(activation(affine(x, -1, high), Activation::relu), -1, high);
  // A hard-sigmoid is relu6(x + 3) / 6: it clips -3 to 3, and maps that to 0 to 1.
  const Affine inner = as_affine(x);
  if (low == 0 && high == 6 && !(nearly(inner.scale, 1) && nearly(inner.shift, 3)))
    return activation(x, Activation::relu6);
  const float width = high - low;
  return affine(activation(affine(x, 6 / width, -6 * low / width - 3), Activation::hard_sigmoid), width, low);
}

std::optional<int> NetworkBuilder::self_gated(int x, int gate) {
  const Affine outer = as_affine(gate);
  const Layer& layer = network_.graph[outer.input];
  const Activation kind = layer.activation;
  if ((kind != Activation::sigmoid && kind != Activation::hard_sigmoid) || layer.inputs[0] != x ||
      outer.shift != 0)
    return std::nullopt;
  return affine(activation(x, kind == Activation::sigmoid ? Activation::swish : Activation::hard_swish),
                outer.scale, 0);
}

int NetworkBuilder::multiply(int x, int gate) {
  if (const std::optional<int> gated = self_gated(x, gate)) return *gated;
  if (const std::optional<int> gated = self_gated(gate, x)) return *gated;
  return append({.kind = LayerKind::multiply, .inputs = {x, gate}});
}

}  // namespace snug::onnx
