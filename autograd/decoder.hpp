#pragma once

#include <span>

#include <snug/autograd/variable.hpp>
#include <snug/tensor/gemm/packed_matrix.hpp>

namespace snug {

/// A target that counts for nothing, such as padding.
constexpr int no_target = -1;

/// The mean cross-entropy of the logits `states words^T + bias`, where `states` is [rows, units] and `words`
/// is [vocabulary, units]. The logits are never held whole: a few rows at a time are computed, scored and
/// turned into gradients.
Variable decoder_loss(const Variable& states, const Variable& words, const Variable& bias,
                      std::span<const int> targets, Precision precision = Precision::fp32);

}  // namespace snug
