#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace snug {

/// Interpolates between neighbours. `values` must not be empty.
inline double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - std::floor(position));
}

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace snug
