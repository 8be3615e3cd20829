// How a classifier's batch is cut into parts, for ranks, for memory and for threads.
#pragma once

#include <snug/nn/recipe.hpp>
#include <snug/nn/train/forward.hpp>

namespace snug {

constexpr int min_examples_per_rank = 8;  // of a batch, since batch norm needs a few

/// `count` examples of a batch, from `first` on.
struct BatchPart {
  int index;  // among the parts of all ranks
  int first, count;
  float share;  // of the batch
};

/// Adds one part's share of the gradients to the store, and returns its share of the loss.
using DifferentiatePart = std::function<float(const BatchPart&, ParameterStore&, Mode)>;

/// Runs this rank's parts of a batch: in turn for `Recipe::micro_batch`, or side by side for
/// `Recipe::ghost_batch`. Leaves their gradients in `parameters`, and returns the sum of their losses.
float differentiate_in_parts(const Graph& graph, ParameterStore& parameters, int batch, const Recipe& recipe,
                             Mode mode, const DifferentiatePart& differentiate);

/// The momentum of batch norm's running statistics after `steps`. They are a plain mean at first, so that
/// even a few steps leave usable statistics, and a longer one as the weights of a long run come to rest.
float statistics_momentum(const Schedule& schedule, const Position& position, int steps);

}  // namespace snug
