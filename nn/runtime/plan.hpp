// How a graph runs on one input: its fused steps and their memory. A plan needs no weights and no kernels, so
// a search can cost a candidate, for another processor too, with the very plan that the runtime will follow.
#pragma once

#include <optional>

#include <snug/nn/graph/graph.hpp>
#include <snug/nn/runtime/arena.hpp>

namespace snug {

using kernels::StepKind;
using kernels::Tiling;

/// Some channels of one of the plan's blocks.
struct View {
  int block = 0, first_channel = 0, pitch = 0;
  bool rectified = false;  // through a ReLU, on the way in or out
};

/// A convolution, depthwise or linear layer and the batch norm that is folded into it. Either may be absent
/// (-1).
struct FoldedLayer {
  int layer = -1, norm = -1;
};

struct PlannedStep {
  StepKind kind = StepKind::copy;
  kernels::Geometry geometry{}, staged{};
  int inputs = 0, outputs = 0;
  FoldedLayer depthwise, weights;
  View input, output;
  std::optional<View> residual;
  Activation activation = Activation::none;  // other than a ReLU
  float factor = 1;                          // of a copy
  int table = -1;                            // the step whose weights a look-up reads

  std::vector<int> strips;  // see kernels::Step
  int bands = 1;            // of output rows: what one kernel call does
  int scratch = 0;          // a block, with an equal share for each thread
  int threads = 1;

  bool has_depthwise() const { return kind == StepKind::depthwise || kind == StepKind::separable; }
  bool has_weights() const {
    return kind == StepKind::pointwise || kind == StepKind::dense || kind == StepKind::separable;
  }
  int taps() const { return geometry.rows.size * geometry.columns.size; }
  /// Products for each output of the matrix stage.
  int depth() const { return kind == StepKind::dense ? taps() * inputs : inputs; }
  /// Floats of packed weights.
  Index depthwise_floats(int lanes) const;
  Index weight_floats(int lanes) const;
};

struct Plan {
  Tiling tiling{};
  std::vector<PlannedStep> steps;
  std::vector<Block> blocks;  // in floats
  View input, output;         // each a whole block
  std::vector<View> states;   // likewise; they keep their values from one run to the next
  Index arena_floats = 0, weight_floats = 0;
};

/// Folds batch norm, and fuses activations, additions, concatenations and depthwise with pointwise layers.
/// Leaves the steps' tiles and all offsets to `make_plan`.
Plan fuse(const Graph& graph);

/// `graph` is one for inference. Layers are numbered as in `expand_cells(graph)`.
Plan make_plan(const Graph& graph, const Tiling& tiling, int threads = 1);

}  // namespace snug
