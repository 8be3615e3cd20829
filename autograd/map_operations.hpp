// Operations on feature maps other than convolution: sums, pools, batch norm, activations, concatenation.
#pragma once

#include <snug/autograd/maps/epilogue.hpp>

namespace snug {

using kernels::Pooling;

/// An operand of `sum`: `factors[sample] * pool(map)`.
struct Term {
  FeatureMap map;
  Pooling pooling = Pooling::none;
  Window window;               // of the pool; an average leaves the padding out of its count
  std::vector<float> factors;  // one per sample, for drop-path; empty means all ones
};

/// Pools, scales and adds its terms straight into one output.
FeatureMap sum(std::vector<Term> terms, const Epilogue& epilogue = {});

inline FeatureMap operator+(const FeatureMap& a, const FeatureMap& b) { return sum({{a}, {b}}); }
inline FeatureMap max_pool(const FeatureMap& x, const Window& window) {
  return sum({{x, Pooling::max, window}});
}
inline FeatureMap average_pool(const FeatureMap& x, const Window& window) {
  return sum({{x, Pooling::average, window}});
}

/// Batch norm as an operation of its own. After a convolution, give the epilogue to that instead and save a
/// copy.
inline FeatureMap batch_norm(const FeatureMap& x, const Epilogue& norm) { return sum({{x}}, norm); }

FeatureMap activate(const FeatureMap& x, Activation activation);
/// The elementwise product. `gate` has the shape of `x`, or is 1x1 with its channels and then scales each
/// plane.
FeatureMap multiply(const FeatureMap& x, const FeatureMap& gate);

/// Joins maps along their channels, and moves no data.
FeatureMap concatenate(const std::vector<FeatureMap>& maps);

/// [batch, channels]
Variable global_average(const FeatureMap& x);
/// [batch, height, width, channels]
Variable to_variable(const FeatureMap& x);

}  // namespace snug
