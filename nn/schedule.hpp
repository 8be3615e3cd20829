#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace snug {

/// How far a run has come, in its rounds: epochs, or shortened ones in a short run (see pace.hpp).
struct Position {
  double round = 0;
  int rounds = 1;

  double fraction() const { return round / rounds; }
};

/// The learning rate over a run.
struct Schedule {
  enum class Curve {
    constant,
    triangle,  // up over the first `warm_up` of the run, then down to zero
    cosine,    // from `peak` to `floor`, once
    restarts,  // the same over `period` rounds, and again over twice as many each time (Loshchilov and
               // Hutter)
  };

  Curve curve = Curve::triangle;
  double peak = 0.1, floor = 0, warm_up = 0.2, period = 10;
  double easing = 0;  // a triangle of more than 20 rounds is lower, by this power of how much longer it is

  float rate(const Position& at) const {
    if (curve == Curve::constant) return static_cast<float>(peak);
    double phase = at.fraction();
    if (curve == Curve::triangle) {
      const double height = peak * std::pow(std::min(1.0, 20.0 / at.rounds), easing);
      return static_cast<float>(height * (phase < warm_up ? phase / warm_up : (1 - phase) / (1 - warm_up)));
    }
    if (curve == Curve::restarts) {
      const double length = period * std::exp2(std::floor(std::log2(at.round / period + 1)));
      phase = (at.round - (length - period)) / length;
    }
    return static_cast<float>(floor + (peak - floor) * (1 + std::cos(std::numbers::pi * phase)) / 2);
  }
};

}  // namespace snug
