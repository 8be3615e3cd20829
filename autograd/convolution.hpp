#pragma once

#include <snug/autograd/maps/epilogue.hpp>

namespace snug {

/// Dense or pointwise. `weights` is [outputs, inputs, rows, columns].
FeatureMap convolve(const FeatureMap& input, const Variable& weights, const Window& window,
                    const Epilogue& epilogue = {});

/// `weights` is [channels, 1, rows, columns].
FeatureMap depthwise(const FeatureMap& input, const Variable& weights, const Window& window,
                     const Epilogue& epilogue = {});

/// Depthwise and then pointwise, without storing the map between them.
FeatureMap separable(const FeatureMap& input, const Variable& depthwise_weights,
                     const Variable& pointwise_weights, const Window& window, const Epilogue& epilogue = {});

}  // namespace snug
