// Operations that move values and compute nothing: reshapes, transposes and concatenation.
#include <algorithm>

#include <snug/nn/import/operations.hpp>

namespace snug::onnx {
namespace {

Shape reshape_target(const Call& call, const Shape& shape) {
  constexpr int inferred = -1, copied = 0;
  Numbers sizes = whole_numbers(call.constant(1));
  const auto open = std::ranges::find(sizes, inferred);
  for (int axis = 0; axis < std::ssize(sizes); ++axis) {
    if (sizes[axis] == copied && call.number("allowzero", 0) == 0) sizes[axis] = shape[axis];
  }
  if (open != sizes.end()) {
    *open = 1;
    *open = static_cast<int>(shape.count() / std::max<Index>(1, shape_from(sizes).count()));
  }
  return shape_from(sizes);
}

Shape flatten_target(const Call& call, const Shape& shape) {
  const int axis = call.number("axis", 1);
  const int first_inner = axis == shape.rank() ? axis : shape.require_axis("flatten", axis);
  return {static_cast<int>(shape_from({shape.begin(), shape.begin() + first_inner}).count()),
          static_cast<int>(shape_from({shape.begin() + first_inner, shape.end()}).count())};
}

Shape squeeze_target(const Call& call, const Shape& shape) {
  const Numbers axes = from_front(call.numbers("axes", {}, 1), shape.rank());
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axes.empty() ? shape[axis] != 1 : std::ranges::count(axes, axis) == 0) result.push_back(shape[axis]);
  }
  return result;
}

Shape unsqueeze_target(const Call& call, const Shape& shape) {
  const Numbers given = call.numbers("axes", {}, 1);
  const int rank = shape.rank() + static_cast<int>(given.size());
  const Numbers axes = from_front(given, rank);
  Shape result;
  for (int axis = 0, old = 0; axis < rank; ++axis)
    result.push_back(std::ranges::count(axes, axis) > 0 ? 1 : shape[old++]);
  return result;
}

Value identity(const Call& call, NetworkBuilder& /*net*/) { return call.any_value(0); }

Value cast(const Call& call, NetworkBuilder& /*net*/) {
  require(call.number("to", 0) == float32, "snug imports only networks that compute in float32");
  return call.any_value(0);
}

Value reshape(const Call& call, NetworkBuilder& net) {
  Value x = call.any_value(0).after_softmax ? call.any_value(0) : call.value(0);
  const int batch = x.shape[0];
  const auto [height, width, channels] = x.map;
  Shape shape = reshaped(call, x.shape);
  if (shape.rank() == 1 && batch == 1) shape = {1, shape[0]};  // `x.squeeze()` drops a batch of one too
  require(shape.rank() > 1 && shape[0] == batch, "it mixes the pictures of a batch: ", x.shape, " to ",
          shape);

  if (std::find(shape.begin() + 1, shape.end(), x.map.count()) != shape.end()) {  // a vector
    if (!x.is_vector()) {
      if (!x.channels_last && channels > 1) x.flattened_from = x.map;
      x = net.view(x, net.append({.kind = LayerKind::flatten, .inputs = {x.layer}}));
    }
  } else if (shape != x.shape) {
    // With one channel, NCHW and NHWC have their values in the same order, so a reshape can transpose.
    x.channels_last = shape == Shape{batch, height, width, 1};
    require(channels == 1 && (x.channels_last || shape == Shape{batch, 1, height, width}),
            "snug reshapes a map only to a vector, not ", x.shape, " to ", shape);
  }
  x.shape = shape;
  return x;
}

Value transpose(const Call& call, NetworkBuilder& /*net*/) {
  const Numbers to_channels_last{0, 2, 3, 1}, to_channels_first{0, 3, 1, 2}, order = call.numbers("perm");
  Value x = call.padded_value(0);
  const Shape shape = x.shape;
  require(shape.rank() == 4 && ((order == to_channels_last && x.has_channels_on(1)) ||
                                (order == to_channels_first && x.has_channels_on(3))),
          "snug transposes only between NCHW and NHWC");
  x.channels_last = order == to_channels_last;
  x.shape = {shape[0], shape[order[1]], shape[order[2]], shape[order[3]]};
  return x;
}

Value concatenate(const Call& call, NetworkBuilder& net) {
  const int axis = call.number("axis", 1);
  Layer layer{.kind = LayerKind::concatenate};
  for (int input = 0; input < call.size(); ++input) {
    const Value& part = call.value(input);
    require(part.has_channels_on(axis), "snug concatenates only along the channels");
    require(part.flattened_from == MapShape{}, "snug cannot concatenate flattened NCHW maps");
    layer.inputs.push_back(part.layer);
  }
  if (call.size() == 1) return call.value(0);
  Value result = net.view(call.value(0), net.append(layer));
  result.shape = result.shape.with(axis, result.map.channels);
  return result;
}

}  // namespace

Shape reshaped(const Call& call, const Shape& shape) {
  const std::string& operation = call.node.operation;
  const Shape result = operation == "Reshape"   ? reshape_target(call, shape)
                       : operation == "Flatten" ? flatten_target(call, shape)
                       : operation == "Squeeze" ? squeeze_target(call, shape)
                                                : unsqueeze_target(call, shape);
  require(result.count() == shape.count(), "it cannot make ", result, " of ", shape);
  return result;
}

Translations layout_operations() {
  return {{"Cast", cast},       {"Concat", concatenate},  {"Dropout", identity},
          {"Flatten", reshape}, {"Identity", identity},   {"Reshape", reshape},
          {"Squeeze", reshape}, {"Transpose", transpose}, {"Unsqueeze", reshape}};
}

}  // namespace snug::onnx
