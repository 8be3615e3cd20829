// Approximate nearest neighbours, in time that grows about linearly with the number of points.
#pragma once

#include <compare>
#include <vector>

namespace snug {

struct Neighbour {
  int squared_distance = 0, index = 0;
  auto operator<=>(const Neighbour&) const = default;
};

/// For each of `points`, which all have one length, up to `count` others, the nearest first. Each coordinate
/// is measured in its own standard deviations. The result does not depend on the number of threads.
std::vector<std::vector<Neighbour>> nearest_neighbours(const std::vector<std::vector<float>>& points,
                                                       int count);

}  // namespace snug
