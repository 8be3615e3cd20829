#pragma once

#include <span>

#include <snug/nas/space.hpp>

namespace snug {

struct Episode {
  Architecture architecture;
  float reward = 0;
};

/// Proposes architectures, and may learn from their rewards.
class Strategy {
 public:
  virtual ~Strategy() = default;
  virtual Architecture sample(Random random) = 0;
  virtual void learn(std::span<const Episode> episodes) = 0;
};

/// The baseline that any other strategy has to beat at the same cost.
class RandomStrategy final : public Strategy {
 public:
  explicit RandomStrategy(const SearchSpace& space) : space_(space) {}
  Architecture sample(Random random) override { return space_.uniform(random); }
  void learn(std::span<const Episode> /*episodes*/) override {}

 private:
  const SearchSpace& space_;
};

}  // namespace snug
