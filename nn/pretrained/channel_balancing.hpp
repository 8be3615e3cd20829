// Makes a pretrained network fit for int8, in which all channels of a layer share one scale.
//
// In MobileNetV3 one channel can reach 40 where its neighbour varies by 0.03, which is less than one step of
// a byte. Cross-layer equalisation (Nagel et al. 2019) mends that only where the activation is a ReLU. But a
// hard-swish is nearly a ReLU for a large channel, and nearly a line for a small one. So each channel's batch
// norm can be scaled, and the layers after the activation scaled back, at a small error that fine-tuning then
// mends.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

/// Gives each channel the scale at which that error and the rounding error are least together, on some of
/// `pictures`. Layers that int8 would hardly harm stay as they are.
Model with_balanced_channels(Model model, const Subset& pictures);

}  // namespace snug
