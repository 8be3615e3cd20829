#pragma once

#include <snug/nn/graph/safetensors.hpp>
#include <snug/nn/runtime/plan.hpp>

namespace snug {

/// Writes a step's weights, with batch norm folded in, as kernels::Step describes them. `to` must be all
/// zeros.
void pack_depthwise(const Graph& graph, const NamedTensors& weights, const PlannedStep& step, int lanes,
                    float* to);
void pack_weights(const Graph& graph, const NamedTensors& weights, const PlannedStep& step, int lanes,
                  float* to);

}  // namespace snug
