#include <algorithm>

#include <snug/autograd/indexing.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

Variable reshape(const Variable& x, const Shape& shape) {
  return Variable::result(x.value().reshape(shape), {x.node()},
                          [x = x.sink()](const Tensor& g) { x.add(g.reshape(x.shape)); });
}

Variable transpose(const Variable& x, int a, int b) {
  return Variable::result(x.value().transpose(a, b), {x.node()},
                          [=, x = x.sink()](const Tensor& g) { x.add(g.transpose(a, b)); });
}

Variable narrow(const Variable& x, int axis, int start, int length) {
  return Variable::result(
      x.value().narrow(axis, start, length), {x.node()},
      [=, x = x.sink()](const Tensor& g) { x.open().narrow(axis, start, length).accumulate(g); });
}

Variable concatenate(const std::vector<Variable>& parts, int axis) {
  if (parts.empty()) fail("concatenate: no parts");
  const Shape others = parts[0].shape().with(axis, 0);
  if (parts.size() == 1) return parts[0];
  int total = 0;
  Nodes inputs;
  std::vector<Sink> sinks;
  for (const Variable& part : parts) {
    if (part.shape().with(axis, 0) != others) {
      fail("concatenate: ", parts[0].shape(), " and ", part.shape(), " differ outside axis ", axis);
    }
    total += part.size(axis);
    inputs.push_back(part.node());
    sinks.push_back(part.sink());
  }
  const Tensor joined = Tensor::uninitialised(others.with(axis, total));
  for (int start = 0; const Variable& part : parts) {
    joined.narrow(axis, start, part.size(axis)).assign(part.value());
    start += part.size(axis);
  }
  return Variable::result(joined, std::move(inputs), [axis, sinks = std::move(sinks)](const Tensor& g) {
    for (int start = 0; const Sink& sink : sinks) {
      sink.add(g.narrow(axis, start, sink.shape[axis]));
      start += sink.shape[axis];
    }
  });
}

Variable flatten(const Variable& x, int first, int last) {
  first = x.shape().require_axis("flatten", first);
  last = x.shape().require_axis("flatten", last);
  if (first > last) fail("flatten: axis ", first, " comes after axis ", last, " in ", x.shape());
  Shape shape;
  for (int axis = 0, merged = 1; axis < x.shape().rank(); ++axis) {
    merged *= x.size(axis);
    if (axis < first || axis >= last) shape.push_back(std::exchange(merged, 1));
  }
  return reshape(x, shape);
}

Variable squeeze(const Variable& x, int axis) {
  axis = x.shape().require_axis("squeeze", axis);
  if (x.size(axis) != 1) fail("squeeze: axis ", axis, " of ", x.shape(), " is not of size one");
  Shape shape;
  for (int other = 0; other < x.shape().rank(); ++other) {
    if (other != axis) shape.push_back(x.size(other));
  }
  return reshape(x, shape);
}

Variable unsqueeze(const Variable& x, int axis) {
  const int rank = x.shape().rank() + 1, position = axis < 0 ? axis + rank : axis;
  if (position < 0 || position >= rank) fail("unsqueeze: cannot insert axis ", axis, " into ", x.shape());
  Shape shape;
  for (int i = 0; i < rank; ++i) shape.push_back(i == position ? 1 : x.size(i < position ? i : i - 1));
  return reshape(x, shape);
}

Variable pad(const Variable& x, int axis, int before, int after, float value) {
  axis = x.shape().require_axis("pad", axis);
  if (before < 0 || after < 0) fail("pad: lengths cannot be negative, got ", before, " and ", after);
  const auto border = [&](int length) { return Variable(Tensor::full(x.shape().with(axis, length), value)); };
  return concatenate({border(before), x, border(after)}, axis);
}

Variable take(const Variable& x, std::vector<int> indices) {
  const Tensor table = x.value().contiguous();
  const Tensor taken = Tensor::uninitialised(x.shape().with(0, static_cast<int>(indices.size())));
  const Index entry = x.shape().with(0, 1).count();
  for (float* to = taken.data(); const int index : indices) {
    if (index < 0 || index >= x.size(0)) fail("take: index ", index, " is outside ", x.shape());
    to = std::copy_n(table.data() + index * entry, entry, to);
  }
  return Variable::result(taken, {x.node()},
                          [entry, x = x.sink(), indices = std::move(indices)](const Tensor& g) {
                            const Tensor entries = g.contiguous();
                            float* sums = x.open().data();
                            for (const float* from = entries.data(); const int index : indices) {
                              for (Index i = 0; i < entry; ++i) sums[index * entry + i] += from[i];
                              from += entry;
                            }
                          });
}

}  // namespace snug
