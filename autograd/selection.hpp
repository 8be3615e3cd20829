// Operations that choose among values: maxima, minima and masks. The gradient goes to what was chosen.
#pragma once

#include <vector>

#include <snug/autograd/variable.hpp>

namespace snug {

/// The largest or smallest of all elements, as a scalar. Ties share the gradient evenly.
Variable max(const Variable& x);
Variable min(const Variable& x);
/// The largest or smallest along one axis, which stays with size one. The first of a tie gets the gradient.
Variable max(const Variable& x, int axis);
Variable min(const Variable& x, int axis);

/// The index of the first maximum along `axis`, for each position of the other axes in row-major order. For
/// logits of [samples, classes] these are the predicted labels. NaN counts as the largest value.
std::vector<int> argmax(const Tensor& x, int axis = -1);
inline std::vector<int> argmax(const Variable& x, int axis = -1) { return argmax(x.value(), axis); }

/// Masks for `where`: 1 where the comparison holds and 0 elsewhere. The operands broadcast.
Tensor operator<(const Variable& a, const Variable& b);
Tensor operator<=(const Variable& a, const Variable& b);
Tensor operator<(const Variable& a, float b);
Tensor operator<=(const Variable& a, float b);
Tensor operator>(const Variable& a, const Variable& b);
Tensor operator>=(const Variable& a, const Variable& b);
Tensor operator>(const Variable& a, float b);
Tensor operator>=(const Variable& a, float b);

/// `a` where `mask` is not zero, and `b` elsewhere. All three broadcast.
Variable where(const Tensor& mask, const Variable& a, const Variable& b);
Variable where(const Tensor& mask, const Variable& a, float b);
Variable where(const Tensor& mask, float a, const Variable& b);

/// Inverted dropout: zeroes each element with `probability`, and divides the rest by 1 - `probability`.
Variable dropout(const Variable& x, float probability, Random random);
/// What `dropout` multiplies by: 0 with `probability` p, or else 1 / (1 - p).
Tensor dropout_mask(const Shape& shape, float probability, Random random);

}  // namespace snug
