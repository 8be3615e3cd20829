// Operations that only rearrange or select elements.
#pragma once

#include <vector>

#include <snug/autograd/variable.hpp>

namespace snug {

Variable reshape(const Variable& x, const Shape& shape);
Variable transpose(const Variable& x, int a = 0, int b = 1);
Variable narrow(const Variable& x, int axis, int start, int length);
Variable concatenate(const std::vector<Variable>& parts, int axis);

/// Entries `indices` along the first axis, in that order and with repeats: an embedding look-up.
Variable take(const Variable& x, std::vector<int> indices);

}  // namespace snug
