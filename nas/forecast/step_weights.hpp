// Written by bench/forecast/steps.py.
#pragma once

#include <array>

namespace snug::coefficients {

// clang-format off
/// In the order of `step_features`.
constexpr std::array<double, 12> step{
    1.916,  // input values
    0.07292,  // stem macs
    0.06944,  // dense macs
    0.08497,  // pointwise macs
    0.04509,  // depthwise macs
    1.226,  // normalised values
    2.486,  // added values
    1.53,  // gated values
    1.357,  // swish values
    0.09429,  // hard swish values
    1.625e+04,  // layers
    26.77,  // parameters
};
// clang-format on

}  // namespace snug::coefficients
