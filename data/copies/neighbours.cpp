// A forest of random projection trees (Dasgupta and Freund 2008): each tree halves the points along random
// directions until few are left together, and those are compared with each other.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include <snug/data/copies/neighbours.hpp>
#include <snug/tensor/random.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr int trees = 4, largest_leaf = 200;

/// The points as 16-bit integers, whose distances vectorise well.
class StandardisedPoints {
 public:
  explicit StandardisedPoints(const std::vector<std::vector<float>>& points)
      : length_((points[0].size() + 15) / 16 * 16), values_(points.size() * length_) {
    constexpr double units_per_deviation = 64, largest = 8 * units_per_deviation;
    const auto count = static_cast<double>(points.size());
    std::vector<double> means(points[0].size()), scales(means.size());
    for (const std::vector<float>& point : points) {
      for (std::size_t i = 0; i < point.size(); ++i) {
        means[i] += point[i];
        scales[i] += static_cast<double>(point[i]) * point[i];
      }
    }
    for (std::size_t i = 0; i < means.size(); ++i) {
      means[i] /= count;
      scales[i] = units_per_deviation / std::sqrt(std::max(scales[i] / count - means[i] * means[i], 1e-12));
    }
    for (std::int16_t* to = values_.data(); const std::vector<float>& point : points) {
      for (std::size_t i = 0; i < point.size(); ++i)
        to[i] = static_cast<std::int16_t>(std::clamp((point[i] - means[i]) * scales[i], -largest, largest));
      to += length_;
    }
  }

  int squared_distance(int a, int b) const {
    const std::int16_t *first = &values_[a * length_], *second = &values_[b * length_];
    int sum = 0;
    for (std::size_t i = 0; i < length_; ++i) {
      const auto difference = static_cast<std::int16_t>(first[i] - second[i]);
      sum += difference * difference;
    }
    return sum;
  }

 private:
  std::size_t length_;
  std::vector<std::int16_t> values_;
};

/// Reorders `members` so that each leaf is a run of them, and appends those runs to `leaves`.
void grow_tree(const StandardisedPoints& points, std::span<int> members, Random& random,
               std::vector<std::span<int>>& leaves) {
  const int size = static_cast<int>(members.size());
  if (size <= largest_leaf) return leaves.push_back(members);
  // The difference of the squared distances to two points is a projection onto the line through them.
  const int one = members[random.below(size)], other = members[random.below(size)];
  std::vector<std::pair<int, int>> projected;
  projected.reserve(size);
  for (const int member : members)
    projected.emplace_back(points.squared_distance(member, one) - points.squared_distance(member, other),
                           member);
  std::ranges::sort(projected);
  std::ranges::transform(projected, members.begin(), &std::pair<int, int>::second);
  grow_tree(points, members.first(size / 2), random, leaves);
  grow_tree(points, members.subspan(size / 2), random, leaves);
}

}  // namespace

std::vector<std::vector<Neighbour>> nearest_neighbours(const std::vector<std::vector<float>>& points,
                                                       int count) {
  if (points.empty()) return {};
  const StandardisedPoints standardised(points);
  std::vector<std::vector<Neighbour>> nearest(points.size());
  const auto offer = [&](std::vector<Neighbour>& list, const Neighbour& found) {
    if (std::ssize(list) == count && found >= list.back()) return;
    const auto place = std::ranges::lower_bound(list, found);
    if (place != list.end() && *place == found) return;
    list.insert(place, found);
    if (std::ssize(list) > count) list.pop_back();
  };

  Random random(0);
  std::vector<int> members(points.size());
  std::iota(members.begin(), members.end(), 0);
  for (int tree = 0; tree < (points.size() <= largest_leaf ? 1 : trees); ++tree) {
    std::vector<std::span<int>> leaves;
    grow_tree(standardised, members, random, leaves);
    parallel_for(static_cast<int>(leaves.size()), [&](int index) {
      const std::span<int> leaf = leaves[index];
      for (std::size_t i = 0; i < leaf.size(); ++i) {
        for (const int other : leaf.first(i)) {
          const int distance = standardised.squared_distance(leaf[i], other);
          offer(nearest[leaf[i]], {distance, other});
          offer(nearest[other], {distance, leaf[i]});
        }
      }
    });
  }
  return nearest;
}

}  // namespace snug
