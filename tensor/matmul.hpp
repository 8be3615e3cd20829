#pragma once

#include <snug/tensor/tensor.hpp>

namespace snug {

/// The matrix product (GEMM): [..., m, k] x [..., k, n] -> [..., m, n], for any strides. The leading axes
/// broadcast.
Tensor matmul(const Tensor& a, const Tensor& b);

}  // namespace snug
