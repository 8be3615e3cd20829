// Written by bench/forecast/fit.py from 236 trainings. forecast.hpp has the law.
#pragma once

#include <array>

namespace snug::coefficients {

struct Term {
  double capacity, data, learning;
  double lowest, highest, caution;  // the trusted range, and the log odds for each unit beyond it
};

constexpr double typical_pictures = 45000, typical_seen = 300000;
constexpr double fewest_pictures = 800, most_pictures = 55000;
constexpr double exponent = 0.6335;

// clang-format off
/// In the order of `accuracy_features`.
constexpr std::array<Term, 39> accuracy{{
    {-2.9385, -0.5629, -3.0325, 0.0000, 0.0000, 0.0000},  // constant
    {-0.2830, -0.0249, -0.2117, 0.0000, 0.0000, 0.0000},  // macs
    {-0.0580, -0.0278, -0.0363, 0.0000, 0.0000, 0.0000},  // parameters
    {0.0142, 0.0000, 0.0197, 0.0000, 0.0000, 0.0000},  // parameters squared
    {-0.0045, 0.0098, 0.0047, -0.2877, 0.1178, 0.2387},  // depth
    {0.0465, 0.0000, 0.0475, 0.0000, 0.0000, 0.0000},  // depth squared
    {-0.2187, -0.0078, -0.2264, 0.0000, 0.0000, 0.0000},  // input side
    {0.0100, 0.0000, 0.0104, 0.0000, 0.0000, 0.0000},  // input side squared
    {-0.0249, 0.0007, -0.0244, 0.0000, 0.0000, 0.0000},  // first side
    {0.0390, -0.0023, 0.0335, -0.4968, 0.2625, 0.1413},  // first width
    {0.0630, 0.0000, 0.0668, 0.0000, 0.0000, 0.0000},  // first width squared
    {-0.0434, -0.0004, -0.0436, -0.4055, 0.2877, 0.1787},  // last side
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // last side squared
    {-0.0015, 0.0119, 0.0497, -0.6663, 0.5223, 0.1087},  // last width
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // last width squared
    {0.0003, -0.0302, -0.0193, 0.0000, 0.0000, 0.0000},  // mean width
    {-0.0179, 0.0090, 0.0251, 0.0000, 0.0000, 0.0000},  // tiny maps
    {0.0279, -0.0007, 0.0255, -0.2109, 0.3278, 0.1870},  // growth
    {0.0247, -0.0006, 0.0244, 0.0297, 0.1039, 1.1171},  // roughness
    {-0.0024, -0.0007, -0.0025, 0.0000, 0.0000, 0.3542},  // narrowing
    {0.0254, -0.0009, 0.0233, -0.4453, 0.4362, 0.1247},  // reach
    {0.0514, 0.0000, 0.0571, 0.0000, 0.0000, 0.0000},  // reach squared
    {0.0050, 0.0006, 0.0061, 0.0000, 0.0000, 0.0000},  // side of the work
    {0.0422, 0.0000, 0.0413, 0.0000, 0.0000, 0.0000},  // side of the work squared
    {-0.0185, 0.0005, -0.0190, 0.2206, 0.6561, 0.3558},  // spread of the work
    {0.0260, 0.0003, 0.0265, 0.0000, 0.0000, 0.4657},  // dense share
    {0.2155, 0.0007, 0.2203, 0.0000, 0.0000, 0.0000},  // dense layers
    {-0.0149, -0.0000, -0.0143, 0.0709, 0.1753, 0.9038},  // depthwise share
    {0.0259, -0.0007, 0.0265, 0.0000, 0.0000, 0.0000},  // wide kernels
    {0.0197, 0.0014, 0.0197, 0.0000, 0.0000, 0.0000},  // inverted blocks
    {0.0742, 0.0338, 0.0989, 0.0000, 0.0000, 0.0000},  // any inverted
    {-0.0114, -0.0006, -0.0122, 0.2857, 0.5714, 0.4996},  // residuals
    {-0.0663, 0.0010, -0.0638, 0.0000, 0.0000, 0.0000},  // pools
    {0.0202, 0.0009, 0.0181, 0.0000, 0.0000, 0.0000},  // gates
    {-0.0331, 0.0253, 0.0046, 0.0000, 0.0000, 0.0000},  // either swish
    {-0.0276, 0.0013, -0.0244, 0.0000, 0.0000, 0.0000},  // swish
    {0.0017, -0.0144, -0.0335, 0.0000, 0.0000, 0.0000},  // rises
    {-0.0016, 0.0240, -0.0764, 0.0000, 0.0000, 0.0000},  // rises by side of the work
    {0.0002, -0.0323, -0.0301, 0.0000, 0.0000, 0.0000},  // rises by reach
}};
// clang-format on

}  // namespace snug::coefficients
