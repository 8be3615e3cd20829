#pragma once

#include <snug/nn/runtime/timing.hpp>

namespace snug {

/// As `time_runs`, for a network with a front end: from a window of made-up samples to the probabilities.
Timing time_answers(const Graph& graph, const NamedTensors& weights, double seconds, int min_runs,
                    int threads);

}  // namespace snug
