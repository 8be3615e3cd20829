// Quantisation-aware training (Jacob et al. 2018): the forward pass rounds as int8 will, in float32. Rounding
// has no useful derivative, so the gradient passes straight through it.
#pragma once

#include <map>

#include <snug/autograd/variable.hpp>

namespace snug {

struct FakeQuantisation {
  /// The layers whose outputs are rounded too, with their steps. All weights are.
  std::map<int, float> activation_steps;
};

/// Each value as the nearest multiple of `step`.
Variable rounded(const Variable& values, float step);
/// Each output channel, the first axis, in 127 steps up to its largest magnitude.
Variable rounded_weights(const Variable& weights);

}  // namespace snug
