// Elementwise operations, which broadcast as in NumPy, with sums and the matrix product.
#pragma once

#include <snug/autograd/variable.hpp>
#include <snug/tensor/activation.hpp>

namespace snug {

Variable operator+(const Variable& a, const Variable& b);
Variable operator-(const Variable& a, const Variable& b);
Variable operator*(const Variable& a, const Variable& b);
Variable operator/(const Variable& a, const Variable& b);
Variable operator-(const Variable& x);

Variable operator+(const Variable& a, float b);
Variable operator-(const Variable& a, float b);
Variable operator*(const Variable& a, float factor);
Variable operator/(const Variable& a, float b);
Variable operator+(float a, const Variable& b);
Variable operator-(float a, const Variable& b);
Variable operator*(float factor, const Variable& b);
Variable operator/(float a, const Variable& b);

Variable exp(const Variable& x);
Variable log(const Variable& x);
Variable sqrt(const Variable& x);
Variable pow(const Variable& x, float exponent);
/// |x|, with a slope of 0 at 0.
Variable abs(const Variable& x);
/// `x` limited to [min, max], with a slope of 1 inside that range and at its ends. A bound may be infinite.
Variable clamp(const Variable& x, float min, float max);

Variable activate(const Variable& x, Activation activation);
inline Variable relu(const Variable& x) { return activate(x, Activation::relu); }
inline Variable sigmoid(const Variable& x) { return activate(x, Activation::sigmoid); }
inline Variable tanh(const Variable& x) { return activate(x, Activation::tanh); }
inline Variable swish(const Variable& x) { return activate(x, Activation::swish); }
inline Variable relu6(const Variable& x) { return activate(x, Activation::relu6); }
inline Variable hard_swish(const Variable& x) { return activate(x, Activation::hard_swish); }
inline Variable hard_sigmoid(const Variable& x) { return activate(x, Activation::hard_sigmoid); }

/// The sum or the mean of all elements, as a scalar.
Variable sum(const Variable& x);
Variable mean(const Variable& x);
/// The sum or the mean along one axis, which stays with size one (PyTorch's keepdim=True).
Variable sum(const Variable& x, int axis);
Variable mean(const Variable& x, int axis);
/// mean(x * x), in one pass each way.
Variable mean_square(const Variable& x);

/// [..., m, k] x [..., k, n] -> [..., m, n]. The leading axes broadcast.
Variable matmul(const Variable& a, const Variable& b);
/// x W^T + b: [..., inputs] -> [..., outputs]. `weight` is [outputs, inputs]; `bias` is [outputs], or absent.
Variable linear(const Variable& x, const Variable& weight, const Variable& bias = {});

/// The same values as a constant, through which no gradient flows.
inline Variable detach(const Variable& x) { return Variable(x.value()); }

}  // namespace snug
