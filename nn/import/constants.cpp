// Constant folding. Exporters compute shapes and paddings inside the graph, as in Shape, Gather, Concat and
// Reshape for `x.view(x.size(0), -1)`. The input's size is known, so all of that is worked out here.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <snug/nn/import/operations.hpp>
#include <snug/tensor/elementwise.hpp>

namespace snug::onnx {
namespace {

/// For operations whose result can be much larger than their inputs.
Shape within_limit(const Shape& shape) {
  constexpr Index max_values = 1 << 22;
  require_values_or_list(shape);
  require(shape.count() <= max_values, "its result of shape ", shape, " is too large");
  return shape;
}

Tensor constant(const Call& call) {
  require(call.node.attributes.size() == 1, "it must have one value");
  return call.node.attributes.begin()->second;
}

Tensor identity(const Call& call) { return call.constant(0); }

Tensor cast(const Call& call) {
  const int type = call.number("to", 0);
  if (type != int32 && type != int64) return call.constant(0);
  return map([](float x) { return std::trunc(x); }, call.constant(0));
}

/// The slices of `tensor` at these `indices` along `axis`.
Tensor take(const Tensor& tensor, int axis, const Numbers& indices) {
  Tensor result =
      Tensor::uninitialised(within_limit(tensor.shape().with(axis, static_cast<int>(indices.size()))));
  for (int at = 0; const int index : indices)
    result.narrow(axis, at++, 1).assign(tensor.narrow(axis, index, 1));
  return result;
}

/// As Python's `tensor[start:end:step]`.
Tensor take(const Tensor& tensor, const Range& range) {
  const int size = tensor.size(range.axis), first = range.step > 0 ? 0 : -1;
  const auto place = [&](int index) {
    return std::clamp(index < 0 ? index + size : index, first, size + first);
  };
  Numbers indices;
  for (int index = place(range.start), end = place(range.end); range.step > 0 ? index < end : index > end;
       index += range.step)
    indices.push_back(index);
  return take(tensor, range.axis, indices);
}

Tensor slice(const Call& call) {
  Tensor result = call.constant(0);
  for (const Range& range : slice_ranges(call, result.shape().rank())) result = take(result, range);
  return result;
}

Tensor shape_of(const Call& call) {
  const Shape& shape = call.is_constant(0) ? call.constant(0).shape() : call.value(0).shape;
  const Tensor sizes({shape.rank()}, std::vector<float>(shape.begin(), shape.end()));
  return take(
      sizes,
      {.axis = 0, .start = call.number("start", 0), .end = call.number("end", shape.rank()), .step = 1});
}

Tensor gather(const Call& call) {
  const Tensor &table = call.constant(0), &indices = call.constant(1);
  const int axis = table.shape().require_axis("gather", call.number("axis", 0));
  Numbers sizes(table.shape().begin(), table.shape().end());
  sizes.insert(sizes.erase(sizes.begin() + axis), indices.shape().begin(), indices.shape().end());
  return take(table, axis, from_front(whole_numbers(indices), table.size(axis))).reshape(shape_from(sizes));
}

Tensor concatenate(const Call& call) {
  const int axis = call.number("axis", 0);
  Shape shape = call.constant(0).shape().with(axis, 0);
  for (int input = 0; input < call.size(); ++input)
    shape = within_limit(shape.with(axis, shape[axis] + call.constant(input).size(axis)));
  Tensor result = Tensor::uninitialised(shape);
  for (int input = 0, start = 0; input < call.size(); ++input) {
    const Tensor& part = call.constant(input);
    result.narrow(axis, std::exchange(start, start + part.size(axis)), part.size(axis)).assign(part);
  }
  return result;
}

Tensor transpose(const Call& call) {
  Tensor result = call.constant(0);
  Numbers axes(result.shape().rank());  // where each axis of the result came from
  std::iota(axes.begin(), axes.end(), 0);
  const Numbers wanted = call.numbers("perm", {axes.rbegin(), axes.rend()});
  require(std::ranges::is_permutation(wanted, axes), "its 'perm' must name each axis once");
  for (int axis = 0; axis < std::ssize(axes); ++axis) {
    const int other = static_cast<int>(std::ranges::find(axes, wanted[axis]) - axes.begin());
    result = result.transpose(axis, other);
    std::swap(axes[axis], axes[other]);
  }
  return result.contiguous();
}

Tensor reshape(const Call& call) {
  return call.constant(0).reshape(reshaped(call, call.constant(0).shape()));
}

Tensor constant_of_shape(const Call& call) {
  return Tensor::full(within_limit(shape_from(whole_numbers(call.constant(0)))), call.real("value", 0));
}

Tensor expand(const Call& call) {
  const Shape shape = broadcast(call.constant(0).shape(), shape_from(whole_numbers(call.constant(1))));
  return call.constant(0).broadcast_to(within_limit(shape)).clone();
}

Tensor product(const Call& call) {
  const Tensor& sizes = call.constant(0);
  require(sizes.shape().rank() == 1, "snug multiplies only a list of sizes");
  const float result =
      std::accumulate(sizes.values().begin(), sizes.values().end(), 1.0F, std::multiplies<>());
  return Tensor::full(call.number("keepdims", 1) != 0 ? Shape{1} : Shape{}, result);
}

Tensor ceiling(const Call& call) {
  return map([](float x) { return std::ceil(x); }, call.constant(0));
}

Tensor clip(const Call& call) {
  const float low = call.real("min", -INFINITY, 1), high = call.real("max", INFINITY, 2);
  return map([=](float x) { return std::min(std::max(x, low), high); }, call.constant(0));
}

template <class Function>
Tensor arithmetic(const Call& call) {
  within_limit(broadcast(call.constant(0).shape(), call.constant(1).shape()));
  return map(Function(), call.constant(0), call.constant(1));
}

}  // namespace

std::vector<Range> slice_ranges(const Call& call, int rank) {
  const Numbers starts = call.numbers("starts", {}, 1), ends = call.numbers("ends", {}, 2);
  Numbers leading(starts.size());
  std::iota(leading.begin(), leading.end(), 0);
  const Numbers axes = from_front(call.numbers("axes", leading, 3), rank),
                steps = call.numbers("steps", Numbers(starts.size(), 1), 4);
  require(std::ssize(starts) <= rank && ends.size() == starts.size() && axes.size() == starts.size() &&
              steps.size() == starts.size() && std::ranges::count(steps, 0) == 0,
          "it needs a start, an end and a step for each axis");
  std::vector<Range> ranges(starts.size());
  for (std::size_t i = 0; i < starts.size(); ++i) ranges[i] = {axes[i], starts[i], ends[i], steps[i]};
  return ranges;
}

const std::map<std::string, Fold>& constant_operations() {
  static const std::map<std::string, Fold> operations{{"Add", arithmetic<std::plus<>>},
                                                      {"Cast", cast},
                                                      {"CastLike", identity},
                                                      {"Ceil", ceiling},
                                                      {"Clip", clip},
                                                      {"Concat", concatenate},
                                                      {"Constant", constant},
                                                      {"ConstantOfShape", constant_of_shape},
                                                      {"Div", arithmetic<std::divides<>>},
                                                      {"Expand", expand},
                                                      {"Flatten", reshape},
                                                      {"Gather", gather},
                                                      {"Identity", identity},
                                                      {"Mul", arithmetic<std::multiplies<>>},
                                                      {"ReduceProd", product},
                                                      {"Reshape", reshape},
                                                      {"Shape", shape_of},
                                                      {"Slice", slice},
                                                      {"Squeeze", reshape},
                                                      {"Sub", arithmetic<std::minus<>>},
                                                      {"Transpose", transpose},
                                                      {"Unsqueeze", reshape}};
  return operations;
}

}  // namespace snug::onnx
