// Shared weights suit the paths that are sampled most, and shallow ones. A few steps of its own let each
// candidate make up for that, so that its score says more about what it could learn.
#pragma once

#include <snug/nn/learner.hpp>

namespace snug {

/// The steps that each candidate gets once the shared weights have had this many. None in a short search.
int tuning_steps(double shared_steps);

/// On these `examples` of the validation data, after `steps` on a copy of `weights`. `recipe` is one for
/// training from scratch. All candidates see the same batches. `pause` is called between steps.
float tuned_score(
    const Graph& graph, const NamedTensors& weights, const Dataset& data, Recipe recipe, int steps,
    std::span<const int> examples, const std::function<void()>& pause = [] {});

}  // namespace snug
