#pragma once

#include <snug/tensor/tensor.hpp>

namespace snug {

/// [m, k] x [k, n] -> [m, n], for any strides.
Tensor matmul(const Tensor& a, const Tensor& b);

}  // namespace snug
