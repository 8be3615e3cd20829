// Written by bench/forecast/fit.py from 127 trainings. forecast.hpp has the law.
#pragma once

#include <array>

namespace snug::coefficients {

struct Term {
  double capacity, data, learning;
};

constexpr double typical_pictures = 45000, typical_seen = 300000;
constexpr double fewest_pictures = 800, most_pictures = 55000;
constexpr double exponent = 0.6274;

// clang-format off
/// In the order of `accuracy_features`.
constexpr std::array<Term, 34> accuracy{{
    {-3.1933, -0.5095, -2.9397},  // constant
    {-0.3366, -0.0391, 0.0384},  // macs
    {-0.0350, -0.0241, -0.1695},  // parameters
    {0.0200, 0.0000, 0.0200},  // parameters squared
    {-0.0316, 0.0051, 0.0811},  // depth
    {0.0200, 0.0000, 0.0200},  // depth squared
    {-0.2063, -0.0196, -0.1440},  // input side
    {0.0832, 0.0000, 0.1017},  // input side squared
    {-0.1079, -0.0028, -0.0804},  // first side
    {-0.0003, -0.0049, 0.0115},  // first width
    {0.0931, 0.0000, 0.0557},  // first width squared
    {-0.0637, -0.0042, -0.0866},  // last side
    {0.0833, 0.0000, 0.0783},  // last side squared
    {0.0418, -0.0086, 0.0426},  // last width
    {0.0200, 0.0000, 0.0200},  // last width squared
    {0.2335, 0.0044, 0.2426},  // growth
    {0.2000, 0.0000, 0.2000},  // growth squared
    {0.1000, 0.0000, 0.1000},  // roughness
    {0.1500, 0.0000, 0.1500},  // narrowing
    {0.0066, -0.0071, 0.0076},  // reach
    {0.0200, 0.0000, 0.0511},  // reach squared
    {0.0024, -0.0032, 0.0311},  // side of the work
    {0.0200, 0.0000, 0.0200},  // side of the work squared
    {0.1093, -0.0033, 0.1130},  // spread of the work
    {0.2046, -0.0021, 0.2031},  // dense share
    {-0.0330, -0.0023, -0.0327},  // depthwise share
    {0.0956, -0.0093, 0.0620},  // wide kernels
    {0.1112, 0.0010, 0.0512},  // inverted blocks
    {0.0167, -0.0023, 0.0248},  // residuals
    {0.0462, -0.0093, -0.0296},  // gates
    {-0.0616, 0.0229, -0.0395},  // swish
    {-0.0466, 0.0040, -0.0350},  // hard swish
    {0.1392, 0.0091, -0.1708},  // rises
    {-0.0727, 0.0045, -0.0869},  // rises by first side
}};

/// In the order of `step_features`.
constexpr std::array<double, 12> step{
    3.285,  // input values
    0.06648,  // stem macs
    0.08359,  // dense macs
    0.1002,  // pointwise macs
    0.00973,  // depthwise macs
    1.554,  // normalised values
    3.512,  // added values
    1.044,  // gated values
    1.127,  // swish values
    0,  // hard swish values
    2.382e+04,  // layers
    37.98,  // parameters
};
// clang-format on

}  // namespace snug::coefficients
