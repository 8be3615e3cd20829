#pragma once

namespace snug {

/// What batch norm adds to the variance unless a layer says otherwise: PyTorch's default. Keras uses 1e-3.
constexpr float batch_norm_epsilon = 1e-5F;

}  // namespace snug
