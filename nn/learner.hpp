// One step of learning and one batch of scoring: what training and the search have in common.
#pragma once

#include <snug/nn/forward.hpp>
#include <snug/nn/recipe.hpp>

namespace snug {

/// Weights and all that it takes to improve them. The random streams are keyed by `steps`, so that number,
/// the parameters and the optimiser are the whole state.
class Learner {
 public:
  /// `options` gives the mode and the memory limit.
  Learner(const Subset& pictures, const Normalisation& normalisation, const Recipe& recipe,
          const ForwardOptions& options, Random random);

  /// Trains `graph` on the next batch and returns the loss. If that or the gradient is not finite, the
  /// weights stay as they were and the result is NaN.
  float step(const Graph& graph, const Position& position);

  /// With the weights as they are, and within the memory that a step takes.
  float accuracy(const Graph& graph, const Subset& pictures);

  int steps() const { return steps_; }
  const BatchStream& batches() const { return batches_; }
  ParameterStore& parameters() { return parameters_; }

 private:
  Recipe recipe_;
  Normalisation normalisation_;
  ForwardOptions options_;
  Random random_;
  BatchStream batches_;
  ParameterStore parameters_;
  Optimiser optimiser_;
  int steps_ = 0;
};

/// The share of `pictures` that the network gets right, in batches of `size`. `progress` gets the number done
/// after each batch.
float accuracy(const Graph& graph, ParameterStore& parameters, const Subset& pictures,
               const Normalisation& normalisation, Mode mode, int size,
               const std::function<void(int)>& progress = {});

constexpr int scoring_batch = 128;    // of the paper's reward
constexpr int evaluation_batch = 64;  // any gives the same result, and a small one stays in the caches

}  // namespace snug
