// Muon (Jordan et al. 2024): a matrix steps equally far along every singular direction of its momentum.
#pragma once

#include <snug/tensor/tensor.hpp>

namespace snug {

/// About U V^T, for a contiguous `matrix` of U S V^T: all but its tiniest singular values end up near one. A
/// large matrix is treated in blocks.
Tensor orthogonalised(const Tensor& matrix);

/// Moves `weights` against `direction` by `share` of their length, and keeps that length. Under a batch norm
/// only where they point matters, so this takes the place of weight decay. Both are contiguous.
void turn(const Tensor& weights, const Tensor& direction, float share);

}  // namespace snug
