#include <cmath>
#include <functional>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/operation.hpp>
#include <snug/autograd/selection.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

template <class Comparison>
Tensor mask_of(Comparison holds, const Tensor& a, const Tensor& b) {
  return map([=](float x, float y) { return holds(x, y) ? 1.0F : 0.0F; }, a, b);
}

/// A choice and not a product with the mask, so that an infinity or a NaN that is not chosen does no harm.
Tensor choose(const Tensor& mask, const Tensor& a, const Tensor& b) {
  return map([](float chosen, float x, float y) { return chosen != 0 ? x : y; }, mask, a, b);
}

}  // namespace

std::vector<int> argmax(const Tensor& x, int axis) {
  axis = x.shape().require_axis("argmax", axis);
  if (x.size(axis) == 0) fail("max: axis ", axis, " of ", x.shape(), " is empty");
  const Tensor starts = x.narrow(axis, 0, 1);
  const Index stride = x.strides()[axis];
  const int length = x.size(axis);
  std::vector<int> indices;
  indices.reserve(starts.count());
  for_each_element(
      [&](const float& start) {
        const float* line = &start;
        int best = 0;
        for (int i = 1; i < length && !std::isnan(line[best * stride]); ++i) {
          if (!(line[i * stride] <= line[best * stride])) best = i;
        }
        indices.push_back(best);
      },
      starts);
  return indices;
}

Variable max(const Variable& x, int axis) {
  axis = x.shape().require_axis("max", axis);
  const Tensor one_hot = Tensor::zeros(x.shape());
  const std::vector<int> indices = argmax(x, axis);
  const Index stride = one_hot.strides()[axis];
  auto index = indices.begin();
  for_each_element([&](float& start) { (&start)[*index++ * stride] = 1; }, one_hot.narrow(axis, 0, 1));
  return sum(where(one_hot, x, 0), axis);
}

Variable max(const Variable& x) {
  const Tensor all = x.value().reshape({static_cast<int>(x.value().count())});
  const Tensor largest = Tensor::full({}, all.at({argmax(all)[0]}));
  return unary(largest, x, [largest, input = x.value()](const Tensor& g) {
    const Tensor ties = mask_of(std::equal_to<>(), input, largest);
    return ties * (g.item() / sum_to(ties, {}).item());
  });
}

Variable min(const Variable& x) { return -max(-x); }
Variable min(const Variable& x, int axis) { return -max(-x, axis); }

Tensor operator<(const Variable& a, const Variable& b) {
  return mask_of(std::less<>(), a.value(), b.value());
}
Tensor operator<=(const Variable& a, const Variable& b) {
  return mask_of(std::less_equal<>(), a.value(), b.value());
}
Tensor operator>(const Variable& a, const Variable& b) { return b < a; }
Tensor operator>=(const Variable& a, const Variable& b) { return b <= a; }
Tensor operator<(const Variable& a, float b) { return a < scalar(b); }
Tensor operator<=(const Variable& a, float b) { return a <= scalar(b); }
Tensor operator>(const Variable& a, float b) { return scalar(b) < a; }
Tensor operator>=(const Variable& a, float b) { return scalar(b) <= a; }

Variable where(const Tensor& mask, const Variable& a, const Variable& b) {
  const Tensor zero = Tensor::zeros({});
  return binary(
      choose(mask, a.value(), b.value()), a, b, [=](const Tensor& g) { return choose(mask, g, zero); },
      [=](const Tensor& g) { return choose(mask, zero, g); });
}

Variable where(const Tensor& mask, const Variable& a, float b) { return where(mask, a, scalar(b)); }
Variable where(const Tensor& mask, float a, const Variable& b) { return where(mask, scalar(a), b); }

Tensor dropout_mask(const Shape& shape, float probability, Random random) {
  if (!(probability >= 0 && probability <= 1))
    fail("dropout: the probability must be 0 to 1, got ", probability);
  Tensor mask = Tensor::uninitialised(shape);
  for (float& factor : mask.values()) factor = random.chance(probability) ? 0 : 1 / (1 - probability);
  return mask;
}

Variable dropout(const Variable& x, float probability, Random random) {
  return probability == 0 ? x : x * Variable(dropout_mask(x.shape(), probability, random));
}

}  // namespace snug
