// Written by bench/forecast/steps.py.
#pragma once

#include <array>

namespace snug::coefficients {

// clang-format off
/// In the order of `step_features`.
constexpr std::array<double, 13> step{
    1.799,  // input values
    0.07883,  // stem macs
    0.06989,  // dense macs
    0.09006,  // pointwise macs
    0.05493,  // depthwise macs
    1.239,  // normalised values
    2.156,  // added values
    1.532,  // gated values
    5.105,  // pooled values
    1.363,  // swish values
    0.07671,  // hard swish values
    1.56e+04,  // layers
    25.26,  // parameters
};
// clang-format on

}  // namespace snug::coefficients
