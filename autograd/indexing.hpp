// Operations that only rearrange or select elements. A negative axis counts from the end.
#pragma once

#include <vector>

#include <snug/autograd/variable.hpp>

namespace snug {

Variable reshape(const Variable& x, const Shape& shape);
Variable transpose(const Variable& x, int a = 0, int b = 1);
Variable narrow(const Variable& x, int axis, int start, int length);
Variable concatenate(const std::vector<Variable>& parts, int axis);

/// Merges the axes from `first` to `last` into one. The default turns [batch, ...] into [batch, features].
Variable flatten(const Variable& x, int first = 1, int last = -1);
/// Removes an axis of size one.
Variable squeeze(const Variable& x, int axis);
/// Inserts an axis of size one, which is `axis` of the result.
Variable unsqueeze(const Variable& x, int axis);
/// Lengthens `axis` by `before` elements at its start and `after` at its end, all equal to `value`.
Variable pad(const Variable& x, int axis, int before, int after, float value = 0);

/// Entries `indices` along the first axis, in that order and with repeats: an embedding look-up.
Variable take(const Variable& x, std::vector<int> indices);

}  // namespace snug
