// Operations that keep their input's shape: arithmetic, activations, batch norm and the final softmax.
#include <algorithm>
#include <cmath>

#include <snug/nn/import/operations.hpp>
#include <snug/tensor/elementwise.hpp>

namespace snug::onnx {
namespace {

/// Of the two inputs of an arithmetic operation, one that depends on the picture.
int value_input(const Call& call) { return call.is_constant(0) ? 1 : 0; }
bool has_constant(const Call& call) { return call.is_constant(0) || call.is_constant(1); }

/// One number, or one for each of the channels of `x`'s layer.
Tensor per_channel(const Tensor& constant, const Value& x) {
  const Shape shape = x.per_channel_shape();
  require(broadcast(constant.shape(), shape) == shape, "snug needs one number, or one for each channel of ",
          x.shape, "; got ", constant.shape());
  if (constant.count() == 1) return constant.reshape({});
  return x.in_layer_order(constant.reshape({1, x.map.channels})).reshape({x.map.channels});
}

/// Of a Mul or an Add with a constant, that constant.
Tensor constant_operand(const Call& call) {
  return per_channel(call.constant(1 - value_input(call)), call.value(value_input(call)));
}

bool have_same_layout(const Value& a, const Value& b) {
  return a.shape == b.shape && a.map == b.map && a.flattened_from == b.flattened_from &&
         (a.is_vector() || a.channels_last == b.channels_last);
}

/// The first input plus `Sign` times the second.
template <int Sign>
Value add(const Call& call, NetworkBuilder& net) {
  const Value& x = call.value(value_input(call));
  if (call.is_constant(0))
    return net.view(x, net.affine(x.layer, Tensor::full({}, Sign), constant_operand(call)));
  if (call.is_constant(1))
    return net.view(x, net.affine(x.layer, Tensor::full({}, 1), constant_operand(call) * Sign));
  const Value& y = call.value(1);
  require(have_same_layout(x, y), "snug adds only maps of one shape and layout, not ", x.shape, " and ",
          y.shape);
  return net.view(x, net.append({.kind = LayerKind::add,
                                 .inputs = {x.layer, Sign > 0 ? y.layer : net.affine(y.layer, -1, 0)}}));
}

Value multiply(const Call& call, NetworkBuilder& net) {
  if (has_constant(call)) {
    const Value& x = call.value(value_input(call));
    return net.view(x, net.affine(x.layer, constant_operand(call), Tensor::zeros({})));
  }
  const int gate_input = call.value(1).is_vector() || !call.value(0).is_vector() ? 1 : 0;
  const Value &x = call.value(1 - gate_input), &gate = call.value(gate_input);
  const bool scales_channels = gate.is_vector() && gate.shape.with(0, 1) == x.per_channel_shape() &&
                               gate.flattened_from == x.flattened_from;
  require(scales_channels || have_same_layout(x, gate),
          "snug multiplies a map by one of its shape, or by one number for each channel; got ", x.shape,
          " and ", gate.shape);
  return net.view(x, net.multiply(x.layer, gate.layer));
}

Value divide(const Call& call, NetworkBuilder& net) {
  require(call.is_constant(1), "snug divides only by constants");
  const Value& x = call.value(0);
  return net.view(x, net.affine(x.layer, Tensor::full({}, 1) / constant_operand(call), Tensor::zeros({})));
}

template <Activation Kind>
Value activation(const Call& call, NetworkBuilder& net) {
  return net.view(call.value(0), net.activation(call.value(0).layer, Kind));
}

/// Exporters write the largest float where there is no bound.
Value clipped(const Value& x, float low, float high, NetworkBuilder& net) {
  constexpr float unbounded = 1e30F;
  return net.view(x,
                  net.clip(x.layer, low < -unbounded ? -INFINITY : low, high > unbounded ? INFINITY : high));
}

Value relu(const Call& call, NetworkBuilder& net) { return clipped(call.value(0), 0, INFINITY, net); }

Value clip(const Call& call, NetworkBuilder& net) {
  return clipped(call.value(0), call.real("min", -INFINITY, 1), call.real("max", INFINITY, 2), net);
}

Value min_or_max(const Call& call, NetworkBuilder& net) {
  require(call.size() == 2 && has_constant(call) && constant_operand(call).count() == 1,
          "snug compares a map only with one number");
  const Value& x = call.value(value_input(call));
  const float bound = constant_operand(call).item();
  return call.node.operation == "Max" ? clipped(x, bound, INFINITY, net) : clipped(x, -INFINITY, bound, net);
}

Value hard_sigmoid(const Call& call, NetworkBuilder& net) {
  const Value& x = call.value(0);
  return clipped(net.view(x, net.affine(x.layer, call.real("alpha", 0.2F), call.real("beta", 0.5F))), 0, 1,
                 net);
}

Value swish(const Call& call, NetworkBuilder& net) {
  require(call.real("alpha", 1) == 1, "snug's swish has an alpha of 1");
  return activation<Activation::swish>(call, net);
}

Value batch_norm(const Call& call, NetworkBuilder& net) {
  constexpr float onnx_epsilon = 1e-5F;
  const Value& x = call.value(0);
  require(x.has_channels_on(1), "its input must have the channels on axis 1");
  std::vector<Tensor> parameters;  // gain, bias, mean, variance
  for (const int input : {1, 2, 3, 4})
    parameters.push_back(x.in_layer_order(call.constant(input).reshape({1, x.map.channels})));
  require(std::ranges::min(parameters.back().values()) >= 0, "a variance is negative");
  return net.view(x, net.append({.kind = LayerKind::batch_norm,
                                 .inputs = {x.layer},
                                 .epsilon = call.real("epsilon", onnx_epsilon)},
                                parameters));
}

/// A model ends in logits, to which whatever runs it applies the softmax.
Value softmax(const Call& call, NetworkBuilder& /*net*/) {
  Value x = call.value(0);
  require(x.is_vector() && x.has_channels_on(call.number("axis", -1)),
          "snug has a softmax only over the classes");
  x.after_softmax = true;
  return x;
}

}  // namespace

Translations elementwise_operations() {
  return {{"Add", add<1>},
          {"BatchNormalization", batch_norm},
          {"Clip", clip},
          {"Div", divide},
          {"HardSigmoid", hard_sigmoid},
          {"HardSwish", activation<Activation::hard_swish>},
          {"LogSoftmax", softmax},
          {"Max", min_or_max},
          {"Min", min_or_max},
          {"Mul", multiply},
          {"Relu", relu},
          {"Sigmoid", activation<Activation::sigmoid>},
          {"Softmax", softmax},
          {"Sub", add<-1>},
          {"Swish", swish},
          {"Tanh", activation<Activation::tanh>}};
}

}  // namespace snug::onnx
