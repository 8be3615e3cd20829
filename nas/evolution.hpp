#pragma once

#include <deque>

#include <snug/nas/strategy.hpp>

namespace snug {

/// Regularised evolution (Real et al. 2019): the best of a few random members has a child with some choices
/// changed, and the oldest member dies.
class Evolution final : public Strategy {
 public:
  explicit Evolution(const SearchSpace& space) : space_(space) {}

  Architecture sample(Random random) override;
  void learn(std::span<const Episode> episodes) override;
  void keep(const State& state) override { state("population", population_); }

 private:
  const SearchSpace& space_;
  /// Each with its lead over its update's mean, since the shared weights improve and the examples differ.
  std::deque<Episode> population_;
};

}  // namespace snug
