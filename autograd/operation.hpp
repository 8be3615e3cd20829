// Shorthand for defining an operation from its value and its derivatives.
#pragma once

#include <snug/autograd/variable.hpp>
#include <snug/tensor/elementwise.hpp>

namespace snug {

/// A constant without axes.
inline Variable scalar(float value) { return Variable(Tensor::full({}, value)); }

/// The result of an operation on `x`. `of_x(g)` maps the result's gradient to the gradient of `x`.
template <class OfX>
Variable unary(Tensor value, const Variable& x, const OfX& of_x) {
  return Variable::result(std::move(value), {x.node()},
                          [=, x = x.sink()](const Tensor& g) { x.add(of_x(g)); });
}

/// The result of an operation on `a` and `b`. `of_a(g)` and `of_b(g)` give the operands' gradients, before
/// broadcast axes are summed away.
template <class OfA, class OfB>
Variable binary(Tensor value, const Variable& a, const Variable& b, const OfA& of_a, const OfB& of_b) {
  return Variable::result(std::move(value), {a.node(), b.node()},
                          [=, a = a.sink(), b = b.sink()](const Tensor& g) {
                            if (a) a.add(sum_to(of_a(g), a.shape));
                            if (b) b.add(sum_to(of_b(g), b.shape));
                          });
}

/// `function(v)` for each element v of `x`. `derivative(v)` is its slope there.
template <class Function, class Derivative>
Variable elementwise(const Variable& x, Function function, Derivative derivative) {
  return unary(map(function, x.value()), x, [derivative, input = x.value()](const Tensor& g) {
    return map([&](float v, float upstream) { return upstream * derivative(v); }, input, g);
  });
}

}  // namespace snug
