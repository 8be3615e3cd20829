// The form of a network that the runtime, the quantiser and the exporters all start from.
#pragma once

#include <snug/nn/graph/graph.hpp>
#include <snug/nn/io/safetensors.hpp>

namespace snug {

struct Network {
  Graph graph;
  NamedTensors weights;
};

/// The same function in fewer kinds of layer. Cells are written out. Batch norm is folded into the layer
/// before it, or else becomes a depthwise 1x1. Weights are joined from their sources, and have a bias. An
/// addition has two operands, and the same activation of the same layer is computed once.
Network simplify(const Graph& graph, const NamedTensors& weights);

/// Its graph alone.
Graph simplify(const Graph& graph);

/// The layers of `graph` once it is quantised, with made-up scales: enough to cost and time it.
Graph as_int8(const Graph& graph);

}  // namespace snug
