#include <algorithm>
#include <unordered_set>

#include <snug/data/copies/alignment.hpp>
#include <snug/data/copies/near_copies.hpp>
#include <snug/data/copies/neighbours.hpp>
#include <snug/data/disjoint_sets.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr float min_copy_similarity = 0.85F;  // which different photos of one hand sign seldom reach
constexpr int max_neighbours = 12;
constexpr int max_misses = 3;     // after this many of its neighbours were no copies, a picture tries no more
constexpr int shortest_run = 48;  // of pairs that are aligned side by side

class CopyFinder {
 public:
  explicit CopyFinder(std::span<const Thumbnail* const> thumbnails)
      : count_(static_cast<int>(thumbnails.size())), pyramids_(count_), groups_(count_) {
    parallel_for(count_, [&](int i) { pyramids_[i] = Pyramid(*thumbnails[i]); });
  }

  std::vector<CopyLink> run(std::vector<CopyLink> suspects) {
    std::vector<std::vector<float>> points(count_);
    parallel_for(count_, [&](int i) { points[i] = pyramids_[i].invariants(); });
    try_neighbours(points);

    for (int i = 0; i < count_; ++i)
      points[i].assign(pyramids_[i].fine->palette.begin(), pyramids_[i].fine->palette.end());
    try_neighbours(points);

    std::erase_if(suspects, [this](const CopyLink& pair) { return !is_new(pair.first, pair.second); });
    align(suspects);

    std::erase_if(links_, [this](const CopyLink& link) { return link.similarity < threshold_; });
    return std::move(links_);
  }

 private:
  /// Aligns neighbours, the nearest pairs first, until a long run of them has held no copy.
  void try_neighbours(const std::vector<std::vector<float>>& points) {
    std::vector<std::pair<Neighbour, int>> candidates;  // each with the picture whose neighbour it is
    for (int i = 0; const std::vector<Neighbour>& own : nearest_neighbours(points, max_neighbours)) {
      for (const Neighbour& neighbour : own) candidates.emplace_back(neighbour, i);
      ++i;
    }
    std::ranges::sort(candidates);

    const std::size_t run_length = shortest_run + count_ / 32;
    std::vector<int> misses(count_);
    for (auto next = candidates.begin(); next != candidates.end();) {
      std::vector<CopyLink> pairs;
      for (; next != candidates.end() && pairs.size() < run_length; ++next) {
        const auto [neighbour, picture] = *next;
        if (misses[picture] < max_misses && is_new(picture, neighbour.index))
          pairs.push_back({picture, neighbour.index});
      }
      if (align(pairs) == 0) return;
      for (const CopyLink& pair : pairs) misses[pair.first] += pair.similarity < threshold_ ? 1 : 0;
    }
  }

  /// Copies stand apart from the other pairs, whereas like things, such as plain trousers, come in every
  /// degree of similarity. So the threshold rises until the near misses are few beside the pairs that pass.
  /// While it is low, a few pairs among many pictures may pass by chance.
  float threshold() const {
    constexpr float near = 0.05F, low = 0.91F, highest = 0.97F;
    const auto count_from = [&](float minimum) {
      return std::ranges::count_if(similarities_, [&](float similarity) { return similarity >= minimum; });
    };
    const int by_chance = std::min(2, count_ / 30);
    float minimum = min_copy_similarity;
    while (minimum < highest) {
      const auto passes = count_from(minimum), near_misses = count_from(minimum - near) - passes;
      if (2 * (near_misses + (minimum < low ? by_chance : 0)) <= passes) break;
      minimum += 0.01F;
    }
    return minimum;
  }

  /// Whether the pair is still worth aligning. Asking counts as trying it.
  bool is_new(int a, int b) {
    return groups_.first_of(a) != groups_.first_of(b) &&
           tried_.insert(std::int64_t{std::min(a, b)} * count_ + std::max(a, b)).second;
  }

  /// Sets the similarities of `pairs`, links those that are copies, and returns their number.
  int align(std::vector<CopyLink>& pairs) {
    parallel_for(static_cast<int>(pairs.size()), [&](int i) {
      pairs[i].similarity = similarity(pyramids_[pairs[i].first], pyramids_[pairs[i].second]);
    });
    for (const CopyLink& pair : pairs) similarities_.push_back(pair.similarity);
    threshold_ = threshold();
    int copies = 0;
    for (const CopyLink& pair : pairs) {
      if (pair.similarity >= min_copy_similarity) links_.push_back(pair);  // the threshold may yet fall
      if (pair.similarity < threshold_) continue;
      groups_.join(pair.first, pair.second);
      ++copies;
    }
    return copies;
  }

  int count_;
  std::vector<Pyramid> pyramids_;
  DisjointSets groups_;
  std::unordered_set<std::int64_t> tried_;
  std::vector<float> similarities_;  // of all pairs that were aligned
  float threshold_ = min_copy_similarity;
  std::vector<CopyLink> links_;
};

}  // namespace

std::vector<CopyLink> find_copies(std::span<const Thumbnail* const> thumbnails,
                                  std::vector<CopyLink> suspects) {
  return CopyFinder(thumbnails).run(std::move(suspects));
}

}  // namespace snug
