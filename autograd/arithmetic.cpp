#include <algorithm>
#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/operation.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/matmul.hpp>

namespace snug {
namespace {

Tensor unchanged(const Tensor& gradient) { return gradient; }

Variable reduce(const Variable& x, const Shape& shape) {
  return unary(sum_to(x.value(), shape), x,
               [whole = x.shape()](const Tensor& g) { return g.broadcast_to(whole); });
}

}  // namespace

Variable operator+(const Variable& a, const Variable& b) {
  return binary(a.value() + b.value(), a, b, unchanged, unchanged);
}

Variable operator-(const Variable& a, const Variable& b) {
  return binary(a.value() - b.value(), a, b, unchanged, [](const Tensor& g) { return g * -1; });
}

Variable operator*(const Variable& a, const Variable& b) {
  return binary(
      a.value() * b.value(), a, b, [y = b.value()](const Tensor& g) { return g * y; },
      [x = a.value()](const Tensor& g) { return g * x; });
}

Variable operator/(const Variable& a, const Variable& b) {
  const Tensor quotient = a.value() / b.value();
  return binary(
      quotient, a, b, [y = b.value()](const Tensor& g) { return g / y; },
      [quotient, y = b.value()](const Tensor& g) { return g * quotient / y * -1; });
}

Variable operator*(const Variable& a, float factor) {
  return unary(a.value() * factor, a, [factor](const Tensor& g) { return g * factor; });
}

Variable operator-(const Variable& x) { return x * -1; }
Variable operator+(const Variable& a, float b) { return a + scalar(b); }
Variable operator-(const Variable& a, float b) { return a - scalar(b); }
Variable operator/(const Variable& a, float b) { return a / scalar(b); }
Variable operator+(float a, const Variable& b) { return scalar(a) + b; }
Variable operator-(float a, const Variable& b) { return scalar(a) - b; }
Variable operator*(float factor, const Variable& b) { return b * factor; }
Variable operator/(float a, const Variable& b) { return scalar(a) / b; }

Variable exp(const Variable& x) {
  const Tensor y = map([](float v) { return std::exp(v); }, x.value());
  return unary(y, x, [y](const Tensor& g) { return g * y; });
}

Variable log(const Variable& x) {
  const Tensor y = map([](float v) { return std::log(v); }, x.value());
  return unary(y, x, [input = x.value()](const Tensor& g) { return g / input; });
}

Variable sqrt(const Variable& x) {
  const Tensor y = map([](float v) { return std::sqrt(v); }, x.value());
  return unary(y, x, [y](const Tensor& g) { return g / (y * 2); });
}

Variable pow(const Variable& x, float exponent) {
  return elementwise(
      x, [=](float v) { return std::pow(v, exponent); },
      [=](float v) { return exponent == 0 ? 0 : exponent * std::pow(v, exponent - 1); });
}

Variable abs(const Variable& x) {
  return elementwise(
      x, [](float v) { return std::abs(v); }, [](float v) { return static_cast<float>((v > 0) - (v < 0)); });
}

Variable clamp(const Variable& x, float min, float max) {
  if (!(min <= max)) fail("clamp: the range from ", min, " to ", max, " is empty");
  return elementwise(
      x, [=](float v) { return std::clamp(v, min, max); },
      [=](float v) { return v >= min && v <= max ? 1.0F : 0.0F; });
}

Variable activate(const Variable& x, Activation activation) {
  const Tensor input = x.value().contiguous(), y = Tensor::uninitialised(x.shape());
  isa().activate(activation, input.data(), input.count(), y.data());
  return unary(y, x, [=](const Tensor& g) {
    Tensor dx = Tensor::uninitialised(input.shape());
    isa().activate_backward(activation, input.data(), g.contiguous().data(), input.count(), dx.data());
    return dx;
  });
}

Variable sum(const Variable& x) { return reduce(x, {}); }
Variable sum(const Variable& x, int axis) { return reduce(x, x.shape().with(axis, 1)); }
Variable mean(const Variable& x) { return sum(x) * (1 / static_cast<float>(x.value().count())); }
Variable mean(const Variable& x, int axis) { return sum(x, axis) / static_cast<float>(x.size(axis)); }

Variable matmul(const Variable& a, const Variable& b) {
  // A batch times one matrix is a single product over all the batch's rows, and so is that matrix's gradient.
  if (a.shape().rank() > 2 && b.shape().rank() == 2 && a.size(-1) == b.size(0))
    return reshape(matmul(flatten(a, 0, -2), b), a.shape().with(-1, b.size(1)));
  return binary(
      matmul(a.value(), b.value()), a, b,
      [y = b.value()](const Tensor& g) { return matmul(g, y.transpose(-2, -1)); },
      [x = a.value()](const Tensor& g) { return matmul(x.transpose(-2, -1), g); });
}

Variable linear(const Variable& x, const Variable& weight, const Variable& bias) {
  if (x.shape().rank() == 1) return squeeze(linear(unsqueeze(x, 0), weight, bias), 0);
  const Variable product = matmul(x, transpose(weight));
  return bias ? product + bias : product;
}

Variable mean_square(const Variable& x) {
  const Tensor values = x.value().contiguous();
  const auto count = static_cast<float>(values.count());
  return unary(Tensor::full({}, isa().sum_of_squares(values.data(), values.count()) / count), x,
               [=](const Tensor& g) { return values * (2 * g.item() / count); });
}

}  // namespace snug
