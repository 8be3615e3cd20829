// Timing the runtime on this machine.
#pragma once

#include <functional>

#include <snug/nn/runtime/runtime.hpp>

namespace snug {

struct Timing {
  double median_ms = 0, p95_ms = 0, mean_ms = 0, deviation_ms = 0;
  double spread = 0;  // the interquartile range over the median
  int runs = 0;
};

/// Warms up for a fifth of `seconds`, then times single runs for the rest, and at least `min_runs` of
/// them.
Timing time_calls(const std::function<void()>& prepare, const std::function<void()>& call, double seconds,
                  int min_runs);
/// The same for a runtime, on a made-up picture.
Timing time_runs(Runtime& runtime, double seconds, int min_runs);
/// The median milliseconds of each step of its plan, within whole runs.
std::vector<double> time_steps(Runtime& runtime, double seconds);

/// Weights that keep the activations in a sane range. Their values do not change the time.
NamedTensors stand_in_weights(const Graph& graph, Random random = Random(0));

}  // namespace snug
