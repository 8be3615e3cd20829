// Muon (Jordan et al. 2024): a matrix steps equally far along every singular direction of its momentum.
#pragma once

#include <snug/tensor/tensor.hpp>

namespace snug {

/// Approximately U V^T, for a contiguous `matrix` whose singular value decomposition is U S V^T, by
/// Newton-Schulz iteration. A large matrix is treated in blocks of columns.
Tensor orthogonalised(const Tensor& matrix);

/// Muon's update: moves `weights` against `direction` by `share` of their norm, and then restores that norm.
/// Under a batch norm only their direction matters, so this takes the place of weight decay. Both are
/// contiguous.
void muon_update(const Tensor& weights, const Tensor& direction, float share);

}  // namespace snug
