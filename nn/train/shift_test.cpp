#include <algorithm>
#include <set>

#include <snug/data/picture.hpp>
#include <snug/nn/train/shift_test.hpp>
#include <snug/tensor/random.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr int largest_side = 32, max_classes = 200, max_per_class = 400, min_per_class = 8;

/// A class's mean picture, from each half of its pictures. Their noise is independent, so a product of the
/// two halves' differences estimates a squared distance without the noise's bias.
using HalfMeans = std::array<std::vector<float>, 2>;

HalfMeans half_means(const ImageSet& set, const std::vector<int>& members, const MapShape& shape) {
  HalfMeans means{std::vector<float>(shape.count()), std::vector<float>(shape.count())};
  const std::size_t per_half = members.size() / 2;
  for (std::size_t i = 0; i < 2 * per_half; ++i) {
    const Picture picture =
        fit_picture({set.shape, {set.image(members[i]), set.image(members[i] + 1)}}, shape);
    for (Index k = 0; k < shape.count(); ++k)
      means[i % 2][k] += static_cast<float>(picture.pixels[k]) / static_cast<float>(per_half);
  }
  return means;
}

struct Distance {
  float squared = 0, noise = 0;  // the second is what the halves disagree by
};

/// Between `a`, moved, and `b`. As in training, the edge fills what moves in.
Distance distance(const HalfMeans& a, const HalfMeans& b, const MapShape& shape, int down = 0,
                  int across = 0) {
  Distance sum;
  for (int y = 0, to = 0; y < shape.height; ++y) {
    const int row = std::clamp(y + down, 0, shape.height - 1);
    for (int x = 0; x < shape.width; ++x) {
      int from = (row * shape.width + std::clamp(x + across, 0, shape.width - 1)) * shape.channels;
      for (int c = 0; c < shape.channels; ++c, ++from, ++to) {
        const float first = a[0][from] - b[0][to], second = a[1][from] - b[1][to];
        sum.squared += first * second;
        sum.noise += (first - second) * (first - second) / 2;
      }
    }
  }
  return sum;
}

bool differ_by_position(const HalfMeans& a, const HalfMeans& b, const MapShape& shape) {
  constexpr float max_unexplained = 0.3F;
  const Distance unmoved = distance(a, b, shape);
  if (unmoved.squared <= 2 * unmoved.noise) return false;
  // Two pictures that are each shifted by up to an eighth can meet from this far apart.
  const int reach = std::max(1, std::min(shape.height, shape.width) / 4);
  for (int down = -reach; down <= reach; ++down) {
    for (int across = -reach; across <= reach; ++across) {
      if (distance(a, b, shape, down, across).squared < max_unexplained * unmoved.squared) return true;
    }
  }
  return false;
}

}  // namespace

bool shifting_keeps_labels(const Subset& pictures) {
  const ImageSet& set = *pictures.images;
  const bool scales = set.shape.channels == 1 || set.shape.channels == 3;
  const MapShape shape =
      scales ? at_resolution(set.shape, std::min(set.shape.height, largest_side)) : set.shape;
  const std::set<int> distinct(pictures.indices.begin(), pictures.indices.end());
  std::vector<int> order(distinct.begin(), distinct.end());
  Random(0).shuffle(order);
  std::vector<std::vector<int>> classes(set.classes.size());
  for (const int index : order) {
    if (std::vector<int>& members = classes[set.labels[index]]; members.size() < max_per_class)
      members.push_back(index);
  }
  std::erase_if(classes, [](const std::vector<int>& members) { return members.size() < min_per_class; });
  const int count = std::min(static_cast<int>(classes.size()), max_classes);
  std::vector<HalfMeans> means(count);
  parallel_for(count, [&](int i) { means[i] = half_means(set, classes[i], shape); });

  // Each class against the one that is most like it.
  std::vector<char> blurs(count);
  parallel_for(count > 1 ? count : 0, [&](int a) {
    std::vector<float> distances(count, INFINITY);
    for (int b = 0; b < count; ++b) {
      if (b != a) distances[b] = distance(means[a], means[b], shape).squared;
    }
    blurs[a] =
        differ_by_position(means[a], means[std::ranges::min_element(distances) - distances.begin()], shape)
            ? 1
            : 0;
  });
  return std::ranges::count(blurs, 1) == 0;
}

}  // namespace snug
