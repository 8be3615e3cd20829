// Written by bench/forecast/fit.py from 228 trainings. forecast.hpp has the law.
#pragma once

#include <array>

namespace snug::coefficients {

struct Term {
  double capacity, data, learning;
  double lowest, highest, caution;  // the trusted range, and the log odds for each unit beyond it
};

constexpr double typical_pictures = 45000, typical_seen = 300000;
constexpr double fewest_pictures = 800, most_pictures = 55000;
constexpr double exponent = 0.6499;

// clang-format off
/// In the order of `accuracy_features`.
constexpr std::array<Term, 40> accuracy{{
    {-2.9382, -0.5513, -2.9801, 0.0000, 0.0000, 0.0000},  // constant
    {-0.3213, -0.0155, -0.1303, 0.0000, 0.0000, 0.0000},  // macs
    {-0.0486, -0.0291, -0.0262, 0.0000, 0.0000, 0.0000},  // parameters
    {0.0100, 0.0000, 0.0120, 0.0000, 0.0000, 0.0000},  // parameters squared
    {-0.0211, 0.0301, -0.0072, -0.2877, 0.3185, 0.2352},  // depth
    {0.0474, 0.0000, 0.0493, 0.0000, 0.0000, 0.0000},  // depth squared
    {-0.2279, -0.0018, -0.2577, 0.0000, 0.0000, 0.0000},  // input side
    {0.0100, 0.0000, 0.0106, 0.0000, 0.0000, 0.0000},  // input side squared
    {-0.0414, 0.0002, -0.0387, 0.0000, 0.0000, 0.0000},  // first side
    {0.0126, -0.0058, 0.0038, -1.1135, 0.4079, 0.1396},  // first width
    {0.0578, 0.0000, 0.0646, 0.0000, 0.0000, 0.0000},  // first width squared
    {-0.0226, -0.0009, -0.0248, -0.4055, 0.9808, 0.1756},  // last side
    {0.0214, 0.0000, 0.0228, 0.0000, 0.0000, 0.0000},  // last side squared
    {-0.0324, 0.0241, 0.0563, -0.7829, 0.6159, 0.1072},  // last width
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // last width squared
    {-0.0959, -0.0493, -0.0429, 0.0000, 0.0000, 0.0000},  // mean width
    {0.0407, 0.0109, 0.0630, 0.0000, 0.0000, 0.0000},  // tiny maps
    {0.0477, -0.0002, 0.0386, -0.2823, 0.4214, 0.1847},  // growth
    {0.0190, -0.0002, 0.0189, 0.0155, 0.1265, 1.0992},  // roughness
    {0.0033, -0.0007, 0.0040, 0.0000, 0.0000, 0.3490},  // narrowing
    {0.0135, -0.0004, 0.0085, -0.4953, 0.5506, 0.1227},  // reach
    {0.0429, 0.0000, 0.0518, 0.0000, 0.0000, 0.0000},  // reach squared
    {-0.0063, 0.0005, -0.0016, 0.0000, 0.0000, 0.0000},  // side of the work
    {0.0142, 0.0000, 0.0146, 0.0000, 0.0000, 0.0000},  // side of the work squared
    {-0.0118, -0.0005, -0.0137, 0.1762, 0.6515, 0.3554},  // spread of the work
    {0.0331, 0.0003, 0.0317, 0.0000, 0.3594, 0.4588},  // dense share
    {0.1452, -0.0026, 0.1371, 0.0000, 0.0000, 0.0000},  // dense layers
    {-0.0057, -0.0005, -0.0046, 0.0617, 0.3186, 0.8897},  // depthwise share
    {0.0282, -0.0020, 0.0290, 0.0000, 0.0000, 0.0000},  // wide kernels
    {-0.0071, 0.0021, -0.0084, 0.0000, 0.0000, 0.0000},  // inverted blocks
    {0.0435, 0.0396, 0.0468, 0.0000, 0.0000, 0.0000},  // any inverted
    {0.0043, -0.0004, 0.0014, 0.2500, 0.5833, 0.4926},  // residuals
    {-0.0697, 0.0040, -0.0556, 0.0000, 0.0000, 0.0000},  // pools
    {0.0170, 0.0014, 0.0095, 0.0000, 0.0000, 0.0000},  // gates
    {-0.0311, 0.0468, 0.0198, 0.0000, 0.0000, 0.0000},  // either swish
    {-0.0226, 0.0025, -0.0254, 0.0000, 0.0000, 0.0000},  // swish
    {0.0052, -0.0408, -0.0119, 0.0000, 0.0000, 0.0000},  // rises
    {-0.0022, 0.0511, -0.0772, 0.0000, 0.0000, 0.0000},  // rises by side of the work
    {0.0005, 0.0035, -0.0887, 0.0000, 0.0000, 0.0000},  // rises by large maps
    {-0.0001, -0.0533, -0.0488, 0.0000, 0.0000, 0.0000},  // rises by reach
}};
// clang-format on

}  // namespace snug::coefficients
