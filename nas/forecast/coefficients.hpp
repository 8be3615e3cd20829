// Written by bench/forecast/fit.py from 234 trainings. forecast.hpp has the law.
#pragma once

#include <array>

namespace snug::coefficients {

struct Term {
  double capacity, data, learning;
  double lowest, highest, caution;  // the trusted range, and the log odds for each unit beyond it
};

constexpr double typical_pictures = 45000, typical_seen = 300000;
constexpr double fewest_pictures = 800, most_pictures = 55000;
constexpr double exponent = 0.6487;

// clang-format off
/// In the order of `accuracy_features`.
constexpr std::array<Term, 40> accuracy{{
    {-2.9406, -0.5520, -2.9841, 0.0000, 0.0000, 0.0000},  // constant
    {-0.3216, -0.0148, -0.1292, 0.0000, 0.0000, 0.0000},  // macs
    {-0.0491, -0.0298, -0.0246, 0.0000, 0.0000, 0.0000},  // parameters
    {0.0100, 0.0000, 0.0121, 0.0000, 0.0000, 0.0000},  // parameters squared
    {-0.0219, 0.0299, -0.0071, -0.2877, 0.3185, 0.2379},  // depth
    {0.0474, 0.0000, 0.0493, 0.0000, 0.0000, 0.0000},  // depth squared
    {-0.2243, -0.0012, -0.2548, 0.0000, 0.0000, 0.0000},  // input side
    {0.0100, 0.0000, 0.0107, 0.0000, 0.0000, 0.0000},  // input side squared
    {-0.0405, 0.0002, -0.0375, 0.0000, 0.0000, 0.0000},  // first side
    {0.0128, -0.0057, 0.0043, -1.1057, 0.3294, 0.1410},  // first width
    {0.0573, 0.0000, 0.0643, 0.0000, 0.0000, 0.0000},  // first width squared
    {-0.0214, -0.0009, -0.0240, -0.4055, 0.9808, 0.1779},  // last side
    {0.0202, 0.0000, 0.0214, 0.0000, 0.0000, 0.0000},  // last side squared
    {-0.0265, 0.0252, 0.0562, -0.7749, 0.6159, 0.1082},  // last width
    {0.0100, 0.0000, 0.0100, 0.0000, 0.0000, 0.0000},  // last width squared
    {-0.0988, -0.0500, -0.0434, 0.0000, 0.0000, 0.0000},  // mean width
    {0.0394, 0.0106, 0.0641, 0.0000, 0.0000, 0.0000},  // tiny maps
    {0.0452, -0.0004, 0.0362, -0.2628, 0.4280, 0.1862},  // growth
    {0.0187, -0.0002, 0.0185, 0.0176, 0.1265, 1.1126},  // roughness
    {0.0027, -0.0007, 0.0034, 0.0000, 0.0000, 0.3529},  // narrowing
    {0.0132, -0.0004, 0.0083, -0.4953, 0.5506, 0.1242},  // reach
    {0.0432, 0.0000, 0.0521, 0.0000, 0.0000, 0.0000},  // reach squared
    {-0.0052, 0.0005, -0.0002, 0.0000, 0.0000, 0.0000},  // side of the work
    {0.0167, 0.0000, 0.0174, 0.0000, 0.0000, 0.0000},  // side of the work squared
    {-0.0126, -0.0004, -0.0141, 0.1866, 0.6515, 0.3555},  // spread of the work
    {0.0338, 0.0003, 0.0323, 0.0000, 0.1364, 0.4640},  // dense share
    {0.1496, -0.0024, 0.1406, 0.0000, 0.0000, 0.0000},  // dense layers
    {-0.0050, -0.0005, -0.0039, 0.0636, 0.3144, 0.9005},  // depthwise share
    {0.0283, -0.0021, 0.0292, 0.0000, 0.0000, 0.0000},  // wide kernels
    {-0.0063, 0.0021, -0.0076, 0.0000, 0.0000, 0.0000},  // inverted blocks
    {0.0440, 0.0404, 0.0483, 0.0000, 0.0000, 0.0000},  // any inverted
    {0.0055, -0.0004, 0.0026, 0.2500, 0.5833, 0.4977},  // residuals
    {-0.0831, 0.0024, -0.0755, 0.0000, 0.0000, 0.0000},  // pools
    {0.0167, 0.0014, 0.0090, 0.0000, 0.0000, 0.0000},  // gates
    {-0.0308, 0.0467, 0.0220, 0.0000, 0.0000, 0.0000},  // either swish
    {-0.0230, 0.0025, -0.0260, 0.0000, 0.0000, 0.0000},  // swish
    {0.0053, -0.0402, -0.0107, 0.0000, 0.0000, 0.0000},  // rises
    {-0.0022, 0.0514, -0.0719, 0.0000, 0.0000, 0.0000},  // rises by side of the work
    {0.0005, 0.0035, -0.0885, 0.0000, 0.0000, 0.0000},  // rises by large maps
    {-0.0001, -0.0530, -0.0452, 0.0000, 0.0000, 0.0000},  // rises by reach
}};
// clang-format on

}  // namespace snug::coefficients
