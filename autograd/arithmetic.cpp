#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/matmul.hpp>

namespace snug {
namespace {

/// `of_a(g)` and `of_b(g)` give the operands' gradients, before broadcast axes are summed away.
template <class OfA, class OfB>
Variable binary(Tensor value, const Variable& a, const Variable& b, OfA of_a, OfB of_b) {
  return Variable::result(std::move(value), {a.node(), b.node()},
                          [=, a = a.sink(), b = b.sink()](const Tensor& g) {
                            if (a) a.add(sum_to(of_a(g), a.shape));
                            if (b) b.add(sum_to(of_b(g), b.shape));
                          });
}

template <class OfX>
Variable unary(Tensor value, const Variable& x, OfX of_x) {
  return Variable::result(std::move(value), {x.node()},
                          [=, x = x.sink()](const Tensor& g) { x.add(of_x(g)); });
}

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

Variable exp(const Variable& x) {
  const Tensor y = map([](float v) { return std::exp(v); }, x.value());
  return unary(y, x, [y](const Tensor& g) { return g * y; });
}

Variable log(const Variable& x) {
  const Tensor y = map([](float v) { return std::log(v); }, x.value());
  return unary(y, x, [input = x.value()](const Tensor& g) { return g / input; });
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

Variable matmul(const Variable& a, const Variable& b) {
  return binary(
      matmul(a.value(), b.value()), a, b,
      [y = b.value()](const Tensor& g) { return matmul(g, y.transpose()); },
      [x = a.value()](const Tensor& g) { return matmul(x.transpose(), g); });
}

Variable mean_square(const Variable& x) {
  const Tensor values = x.value().contiguous();
  const auto count = static_cast<float>(values.count());
  return unary(Tensor::full({}, isa().sum_of_squares(values.data(), values.count()) / count), x,
               [=](const Tensor& g) { return values * (2 * g.item() / count); });
}

}  // namespace snug
