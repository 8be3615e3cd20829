// Quantisation-aware training (Jacob et al. 2018): the forward pass rounds as int8 will, in float32. Rounding
// has no useful derivative, so the gradient passes straight through it.
#pragma once

#include <map>

#include <snug/autograd/variable.hpp>

namespace snug {

struct FakeQuantisation {
  /// The activations that are rounded too, each with the range that it should keep to. All weights are.
  std::map<int, float> activation_ranges;
};

/// In the steps of a byte that covers 0 to `range`. Values above that stay, but add a penalty of their own to
/// the gradient, so that the network learns to do without the few outliers that make int8's steps coarse.
Variable rounded_activations(const Variable& values, float range);
/// Each output channel, the first axis, in 127 steps up to its largest magnitude.
Variable rounded_weights(const Variable& weights);

}  // namespace snug
