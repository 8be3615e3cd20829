#include <algorithm>
#include <unordered_set>

#include <snug/data/copies/alignment.hpp>
#include <snug/data/copies/near_copies.hpp>
#include <snug/data/copies/neighbours.hpp>
#include <snug/data/disjoint_sets.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

// Copies mostly pass the second of these. Different photos of like things, such as hand signs, seldom reach
// the first, and hardly ever the second.
constexpr float least_copy_similarity = 0.85F, sure_similarity = 0.92F;
constexpr int most_neighbours = 12;
constexpr int most_misses = 3;    // after this many of its neighbours were no copies, a picture tries no more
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

    // Where doubtful links outnumber sure ones, they come from like things and not from copies.
    const auto is_doubtful = [](const CopyLink& link) { return link.similarity < sure_similarity; };
    if (2 * std::ranges::count_if(links_, is_doubtful) > std::ssize(links_))
      std::erase_if(links_, is_doubtful);
    return std::move(links_);
  }

 private:
  /// Aligns neighbours, the nearest pairs first, until a long run of them has held no copy.
  void try_neighbours(const std::vector<std::vector<float>>& points) {
    std::vector<std::pair<Neighbour, int>> candidates;  // each with the picture whose neighbour it is
    for (int i = 0; const std::vector<Neighbour>& own : nearest_neighbours(points, most_neighbours)) {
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
        if (misses[picture] < most_misses && is_new(picture, neighbour.index))
          pairs.push_back({picture, neighbour.index});
      }
      if (align(pairs) == 0) return;
      for (const CopyLink& pair : pairs)
        misses[pair.first] += pair.similarity < least_copy_similarity ? 1 : 0;
    }
  }

  /// Whether the pair is still worth aligning. Asking counts as trying it.
  bool is_new(int a, int b) {
    return groups_.first_of(a) != groups_.first_of(b) &&
           tried_.insert(std::int64_t{std::min(a, b)} * count_ + std::max(a, b)).second;
  }

  /// Sets the similarities of `pairs`, links those that are copies, and returns their number.
  std::size_t align(std::vector<CopyLink>& pairs) {
    parallel_for(static_cast<int>(pairs.size()), [&](int i) {
      pairs[i].similarity = similarity(pyramids_[pairs[i].first], pyramids_[pairs[i].second]);
    });
    const std::size_t before = links_.size();
    for (const CopyLink& pair : pairs) {
      if (pair.similarity < least_copy_similarity) continue;
      links_.push_back(pair);
      groups_.join(pair.first, pair.second);
    }
    return links_.size() - before;
  }

  int count_;
  std::vector<Pyramid> pyramids_;
  DisjointSets groups_;
  std::unordered_set<std::int64_t> tried_;
  std::vector<CopyLink> links_;
};

}  // namespace

std::vector<CopyLink> find_copies(std::span<const Thumbnail* const> thumbnails,
                                  std::vector<CopyLink> suspects) {
  return CopyFinder(thumbnails).run(std::move(suspects));
}

}  // namespace snug
