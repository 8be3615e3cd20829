// Written by bench/forecast/fit.py from 173 trainings. forecast.hpp has the law.
#pragma once

#include <array>

namespace snug::coefficients {

struct Term {
  double capacity, data, learning;
  double lowest, highest, caution;  // the trusted range, and the log odds for each unit beyond it
};

constexpr double typical_pictures = 45000, typical_seen = 300000;
constexpr double fewest_pictures = 800, most_pictures = 55000;
constexpr double exponent = 0.6491;

// clang-format off
/// In the order of `accuracy_features`.
constexpr std::array<Term, 39> accuracy{{
    {-2.9569, -0.5527, -3.0196, 0.0000, 0.0000, 0.0000},  // constant
    {-0.3181, -0.0175, -0.1152, 0.0000, 0.0000, 0.0000},  // macs
    {-0.0448, -0.0225, -0.0131, 0.0000, 0.0000, 0.0000},  // parameters
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // parameters squared
    {-0.0285, 0.0296, -0.0234, -0.2877, 0.3185, 0.2392},  // depth
    {0.0406, 0.0000, 0.0412, 0.0000, 0.0000, 0.0000},  // depth squared
    {-0.2229, -0.0048, -0.2553, 0.0000, 0.0000, 0.0000},  // input side
    {0.0100, 0.0000, 0.0121, 0.0000, 0.0000, 0.0000},  // input side squared
    {-0.0206, 0.0002, -0.0175, 0.0000, 0.0000, 0.0000},  // first side
    {0.0181, -0.0045, 0.0170, -1.0118, 0.4139, 0.1474},  // first width
    {0.0510, 0.0000, 0.0484, 0.0000, 0.0000, 0.0000},  // first width squared
    {0.0100, -0.0006, 0.0071, -0.4055, 0.6931, 0.2155},  // last side
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // last side squared
    {-0.0064, 0.0054, 0.0036, -0.7145, 0.6159, 0.1053},  // last width
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // last width squared
    {-0.1286, -0.0550, -0.0518, 0.0000, 0.0000, 0.0000},  // mean width
    {0.0614, 0.0055, 0.1138, 0.0000, 0.0000, 0.0000},  // tiny maps
    {0.0326, 0.0003, 0.0199, -0.2930, 0.3988, 0.1836},  // growth
    {0.0087, -0.0006, 0.0081, 0.0143, 0.1265, 1.3747},  // roughness
    {0.0172, -0.0020, 0.0191, 0.0000, 0.0000, 0.3437},  // narrowing
    {0.0065, -0.0004, 0.0046, -0.4953, 0.5506, 0.1414},  // reach
    {0.0308, 0.0000, 0.0368, 0.0000, 0.0000, 0.0000},  // reach squared
    {-0.0189, 0.0003, -0.0134, 0.0000, 0.0000, 0.0000},  // side of the work
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // side of the work squared
    {0.0054, -0.0001, 0.0047, 0.1869, 0.6515, 0.3927},  // spread of the work
    {0.0158, 0.0007, 0.0152, 0.0000, 0.0000, 0.6268},  // dense share
    {0.2729, 0.0005, 0.2738, 0.0000, 0.0000, 0.0000},  // dense layers
    {-0.0043, -0.0005, -0.0033, 0.0636, 0.3243, 0.8492},  // depthwise share
    {0.0260, -0.0026, 0.0268, 0.0000, 0.0000, 0.0000},  // wide kernels
    {0.0020, 0.0017, -0.0011, 0.0000, 0.0000, 0.0000},  // inverted blocks
    {0.0355, 0.0429, 0.0196, 0.0000, 0.0000, 0.0000},  // any inverted
    {0.0092, -0.0001, 0.0075, 0.2500, 0.5833, 0.5356},  // residuals
    {0.0155, 0.0005, 0.0081, 0.0000, 0.0000, 0.0000},  // gates
    {-0.0313, 0.0354, 0.0228, 0.0000, 0.0000, 0.0000},  // either swish
    {-0.0202, 0.0035, -0.0215, 0.0000, 0.0000, 0.0000},  // swish
    {0.0056, -0.0418, -0.0270, 0.0000, 0.0000, 0.0000},  // rises
    {-0.0027, 0.0446, -0.1044, 0.0000, 0.0000, 0.0000},  // rises by side of the work
    {0.0009, 0.0030, -0.1016, 0.0000, 0.0000, 0.0000},  // rises by large maps
    {-0.0007, -0.0431, -0.0399, 0.0000, 0.0000, 0.0000},  // rises by reach
}};
// clang-format on

}  // namespace snug::coefficients
