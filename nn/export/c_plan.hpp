// The memory of the generated C. Like the runtime's plan it needs no weights, so a search can cost with it.
#pragma once

#include <snug/nn/runtime/plan.hpp>

namespace snug {

/// The runtime's steps and placement, with the scratch that the C kernels need.
Plan make_c_plan(const Graph& graph);

/// How a step's constants lie in flash, in elements.
struct CLayout {
  CLayout(const PlannedStep& step, bool int8);

  int run, padded_run, depth;  // inputs in a row of the window, those in its column, and those of all rows
  int group, outputs;          // outputs whose weights are interleaved, and all of them in whole groups
  int depthwise_channels;      // in whole fours
};

}  // namespace snug
