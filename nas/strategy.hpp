#pragma once

#include <optional>
#include <span>

#include <snug/nas/space.hpp>
#include <snug/nn/train/state.hpp>

namespace snug {

struct Episode {
  Architecture architecture;
  float reward = 0;
  bool scored = true;  // false if it broke a limit or exploded, so that its reward is only a penalty

  void keep(const State& state) {
    state("architecture", architecture);
    state("reward", reward);
  }
};

/// Proposes architectures, and may learn from their rewards.
class Strategy {
 public:
  virtual ~Strategy() = default;
  virtual Architecture sample(Random random) = 0;
  virtual void learn(std::span<const Episode> episodes) = 0;
  /// Takes a step towards proposing the like of `examples`, if it has a policy.
  virtual void imitate(std::span<const Architecture> /*examples*/) {}
  /// Of its latest samples, in nats, if it has a policy.
  virtual std::optional<float> entropy() const { return {}; }
  /// What it has learned, for checkpoints.
  virtual void keep(const State& state) = 0;
};

/// The baseline that any other strategy has to beat at the same cost.
class RandomStrategy final : public Strategy {
 public:
  explicit RandomStrategy(const SearchSpace& space) : space_(space) {}
  Architecture sample(Random random) override { return space_.uniform(random); }
  void learn(std::span<const Episode> /*episodes*/) override {}
  void keep(const State& /*state*/) override {}

 private:
  const SearchSpace& space_;
};

}  // namespace snug
