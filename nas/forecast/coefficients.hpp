// Written by bench/forecast/fit.py from 133 trainings. forecast.hpp has the law.
#pragma once

#include <array>

namespace snug::coefficients {

struct Term {
  double capacity, data, learning;
  double lowest, highest, caution;  // the trusted range, and the log odds for each unit beyond it
};

constexpr double typical_pictures = 45000, typical_seen = 300000;
constexpr double fewest_pictures = 800, most_pictures = 55000;
constexpr double exponent = 0.6129;

// clang-format off
/// In the order of `accuracy_features`.
constexpr std::array<Term, 33> accuracy{{
    {-3.1533, -0.5391, -2.8645, 0.0000, 0.0000, 0.0000},  // constant
    {-0.4368, -0.0566, -0.0733, 0.0000, 0.0000, 0.0000},  // macs
    {-0.0372, -0.0459, -0.0598, 0.0000, 0.0000, 0.0000},  // parameters
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // parameters squared
    {-0.0103, 0.0207, 0.0218, -0.2877, 0.2231, 0.2221},  // depth
    {0.0246, 0.0000, 0.0336, 0.0000, 0.0000, 0.0000},  // depth squared
    {-0.0727, -0.0135, -0.2198, 0.0000, 0.0000, 0.0000},  // input side
    {0.0100, 0.0000, 0.0222, 0.0000, 0.0000, 0.0000},  // input side squared
    {-0.0560, 0.0001, -0.0498, 0.0000, 0.0000, 0.0000},  // first side
    {-0.0207, -0.0091, -0.0169, -1.0036, 0.3294, 0.1318},  // first width
    {0.0590, 0.0000, 0.0440, 0.0000, 0.0000, 0.0000},  // first width squared
    {-0.0082, -0.0018, -0.0216, -0.4055, 0.2877, 0.2093},  // last side
    {0.0891, 0.0000, 0.0884, 0.0000, 0.0000, 0.0000},  // last side squared
    {0.0038, 0.0028, 0.0115, -0.6901, 0.5052, 0.0946},  // last width
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // last width squared
    {0.0346, -0.0011, 0.0058, -0.2970, 0.2690, 0.1718},  // growth
    {0.0021, -0.0007, 0.0032, 0.0175, 0.1018, 1.2322},  // roughness
    {0.0334, -0.0008, 0.0433, 0.0000, 0.0000, 0.3088},  // narrowing
    {0.0092, -0.0053, 0.0065, -0.3977, 0.5139, 0.1344},  // reach
    {0.0100, 0.0000, 0.0562, 0.0000, 0.0000, 0.0000},  // reach squared
    {-0.0311, 0.0007, -0.0182, 0.0000, 0.0000, 0.0000},  // side of the work
    {0.0181, 0.0000, 0.0198, 0.0000, 0.0000, 0.0000},  // side of the work squared
    {0.0047, 0.0003, 0.0040, 0.1875, 0.4979, 0.4041},  // spread of the work
    {0.1030, 0.0002, 0.0983, 0.0000, 0.0000, 0.5697},  // dense share
    {-0.0163, -0.0008, -0.0132, 0.0751, 0.3144, 0.7948},  // depthwise share
    {0.0320, -0.0035, 0.0243, 0.0000, 0.0000, 0.0000},  // wide kernels
    {0.0373, 0.0066, 0.0204, 0.0000, 0.0000, 0.0000},  // inverted blocks
    {0.0025, -0.0027, -0.0008, 0.2500, 0.5714, 0.5011},  // residuals
    {0.0277, -0.0006, 0.0003, 0.0000, 0.0000, 0.0000},  // gates
    {-0.0349, 0.0078, -0.0352, 0.0000, 0.0000, 0.0000},  // swish
    {-0.0026, -0.0002, -0.0012, 0.0000, 0.0000, 0.0000},  // hard swish
    {0.0047, -0.0360, -0.1206, 0.0000, 0.0000, 0.0000},  // rises
    {-0.0029, 0.0043, -0.0313, 0.0000, 0.0000, 0.0000},  // rises by first side
}};

/// In the order of `step_features`.
constexpr std::array<double, 12> step{
    3.246,  // input values
    0.06517,  // stem macs
    0.08432,  // dense macs
    0.0961,  // pointwise macs
    0.01209,  // depthwise macs
    1.533,  // normalised values
    3.528,  // added values
    1.304,  // gated values
    1.172,  // swish values
    0,  // hard swish values
    2.401e+04,  // layers
    39.69,  // parameters
};
// clang-format on

}  // namespace snug::coefficients
