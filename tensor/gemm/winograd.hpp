// When a convolution runs by Winograd's method (kernels/winograd_matrices.hpp), and with what weights.
#pragma once

#include <snug/tensor/kernels/table.hpp>
#include <snug/tensor/kernels/winograd_matrices.hpp>
#include <snug/tensor/tensor.hpp>

namespace snug {

/// Tiles along an axis of the output.
constexpr int winograd_tiles(int pixels) {
  return (pixels + kernels::winograd::side - 1) / kernels::winograd::side;
}

/// Whether a dense convolution can, and saves clearly more in products than the transforms cost.
bool suits_winograd(const kernels::Geometry& geometry, int inputs, int outputs);

/// [outputs][inputs][3][3] -> [36][outputs][inputs]
Tensor to_winograd(const Tensor& weights);
/// The gradient of `to_winograd`'s argument, from that of its result.
Tensor from_winograd(const Tensor& gradient);

}  // namespace snug
