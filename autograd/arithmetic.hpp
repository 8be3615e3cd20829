// Elementwise operations, which broadcast, with sums and the matrix product.
#pragma once

#include <snug/autograd/variable.hpp>
#include <snug/tensor/activation.hpp>

namespace snug {

Variable operator+(const Variable& a, const Variable& b);
Variable operator-(const Variable& a, const Variable& b);
Variable operator*(const Variable& a, const Variable& b);
Variable operator/(const Variable& a, const Variable& b);
Variable operator*(const Variable& a, float factor);

Variable exp(const Variable& x);
Variable log(const Variable& x);

Variable activate(const Variable& x, Activation activation);
inline Variable relu(const Variable& x) { return activate(x, Activation::relu); }
inline Variable sigmoid(const Variable& x) { return activate(x, Activation::sigmoid); }
inline Variable tanh(const Variable& x) { return activate(x, Activation::tanh); }

/// Of all elements, as a scalar.
Variable sum(const Variable& x);
Variable mean(const Variable& x);
/// mean(x * x), in one pass each way.
Variable mean_square(const Variable& x);
/// Along one axis, which stays with size one.
Variable sum(const Variable& x, int axis);

/// [m, k] x [k, n] -> [m, n]
Variable matmul(const Variable& a, const Variable& b);

}  // namespace snug
