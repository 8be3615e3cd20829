#include <algorithm>
#include <cmath>
#include <numeric>

#include <snug/data/disjoint_sets.hpp>
#include <snug/data/near_copies.hpp>

namespace snug {
namespace {

constexpr int most_neighbours = 1000;  // to compare each picture with, which keeps the time linear

double mean_of(const Thumbnail& picture) {
  return std::accumulate(picture.begin(), picture.end(), 0.0) / static_cast<double>(picture.size());
}

/// Within each colour, so that a plain red picture has none.
double contrast_of(const Thumbnail& picture) {
  double variance = 0;
  for (std::size_t c = 0; c < 3; ++c) {
    double sum = 0, squares = 0;
    for (std::size_t i = c; i < picture.size(); i += 3) {
      sum += picture[i];
      squares += picture[i] * picture[i];
    }
    variance += (squares / 64 - sum * sum / 64 / 64) / 3;
  }
  return std::sqrt(std::max(variance, 0.0));
}

double distance(const Thumbnail& a, const Thumbnail& b) {
  int squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares / static_cast<double>(a.size()));
}

}  // namespace

std::vector<int> group_near_copies(std::span<const Thumbnail> thumbnails, double tolerance) {
  std::vector<double> means, reaches;
  for (const Thumbnail& thumbnail : thumbnails) {
    means.push_back(mean_of(thumbnail));
    reaches.push_back(tolerance * contrast_of(thumbnail));
  }
  std::vector<int> groups(thumbnails.size());
  std::iota(groups.begin(), groups.end(), 0);
  DisjointSets sets(groups.size());
  // Two pictures differ by at least the difference of their means, so near copies are near in this order.
  std::vector<int> order = groups;
  std::ranges::stable_sort(order, {}, [&](int picture) { return means[picture]; });
  for (std::size_t i = 0; i < order.size(); ++i) {
    const int a = order[i];
    for (std::size_t j = i + 1;
         j < std::min(order.size(), i + most_neighbours) && means[order[j]] - means[a] <= reaches[a]; ++j) {
      const int b = order[j];
      if (distance(thumbnails[a], thumbnails[b]) <= std::min(reaches[a], reaches[b])) sets.join(a, b);
    }
  }
  for (int& group : groups) group = sets.first_of(group);
  return groups;
}

}  // namespace snug
