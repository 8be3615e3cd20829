// What the lessons share.
#pragma once

#include <cstdlib>
#include <iostream>

#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/stopwatch.hpp>

namespace snug {

/// Says what the lesson has just shown, or fails if it has not.
inline void claim(bool holds, const char* what) {
  std::cout << (holds ? "=> " : "FAILED: ") << what << "\n\n";
  if (!holds) std::exit(1);
}

inline bool nearly_equal(const Tensor& a, const Tensor& b, float tolerance = 1e-4F) {
  bool near = a.shape() == b.shape();
  if (near) for_each_element([&](float x, float y) { near = near && std::abs(x - y) <= tolerance; }, a, b);
  return near;
}

/// The quickest of a few calls.
template <class Work>
double milliseconds(const Work& work) {
  double quickest = 1e9;
  for (int call = 0; call < 10; ++call) {
    const Stopwatch clock;
    work();
    quickest = std::min(quickest, 1000 * clock.seconds());
  }
  return quickest;
}

}  // namespace snug
