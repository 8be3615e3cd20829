#pragma once

#include <vector>

namespace snug {

/// A network sees (pixel - mean) / deviation, per channel, with pixels in 0 to 255.
struct Normalisation {
  std::vector<float> mean, deviation;

  bool operator==(const Normalisation&) const = default;
};

}  // namespace snug
