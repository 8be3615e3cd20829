#include <algorithm>

#include <snug/nn/graph/recurrent.hpp>
#include <snug/nn/runtime/plan.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

using kernels::Axis;

constexpr Index cache_line = 16;  // floats

Index whole_vectors(int count, int lanes) { return Index{divide_up(count, lanes)} * lanes; }
Index whole_lines(Index floats) { return (floats + cache_line - 1) / cache_line * cache_line; }

/// A window of one tap reads nothing between its strides, so the copy leaves that out.
Axis staged(Axis axis) {
  if (axis.size == 1) axis.stride = 1;
  axis.in = span(axis, axis.out);
  return axis;
}

/// What kernels/inference.hpp uses for one band.
Index scratch_floats(const PlannedStep& step, int lanes) {
  const Axis &y = step.geometry.rows, &x = step.geometry.columns;
  const int rows = divide_up(y.out, step.bands);
  const Index padded_row = Index{std::max(x.pad + x.in, span(x, x.out))} * lanes;
  const Index padded_rows = padded_row * std::min(y.in, span(y, rows));
  switch (step.kind) {
    case StepKind::dense: return Index{span(step.staged.rows, rows)} * step.staged.columns.in * step.inputs;
    case StepKind::depthwise: return padded_rows;
    case StepKind::separable: return padded_rows + whole_vectors(step.inputs, lanes) * rows * x.out;
    case StepKind::max_pool:
    case StepKind::average_pool: return padded_rows + padded_row;
    default: return 0;
  }
}

void tile(PlannedStep& step, const Tiling& tiling, int threads) {
  const Axis &y = step.geometry.rows, &x = step.geometry.columns;
  step.staged = {staged(y), staged(x)};
  const int vectors = divide_up(step.outputs, tiling.lanes), strips = divide_up(vectors, tiling.vectors);
  for (int strip = 0; step.has_weights() && strip <= strips; ++strip)
    step.strips.push_back(vectors * strip / strips);

  // Bands are tall enough that the rows they share are few, and short enough to stay in the cache.
  step.bands = divide_up(y.out, std::max(8, divide_up(192, x.out)));
  const double work =
      1.0 * y.out * x.out * (step.has_weights() ? 1.0 * step.depth() * vectors : 1.0 * step.taps() * vectors);
  step.threads =
      std::clamp(static_cast<int>(std::min(work / 20'000, 1e6)), 1, std::min(threads, y.out));  // 3 us each
  step.bands = std::min(y.out, divide_up(step.bands, step.threads) * step.threads);
}

}  // namespace

Index PlannedStep::depthwise_floats(int lanes) const {
  return has_depthwise() ? whole_vectors(inputs, lanes) * (1 + taps()) : 0;
}
Index PlannedStep::weight_floats(int lanes) const {
  return has_weights() ? whole_vectors(outputs, lanes) * (1 + depth()) : 0;
}

Plan make_plan(const Graph& graph, const Tiling& tiling, int threads) {
  Plan plan = fuse(expand_cells(graph));
  plan.tiling = tiling;
  for (Block& block : plan.blocks) block.size = whole_lines(block.size);
  for (int index = 0; PlannedStep & step : plan.steps) {
    tile(step, tiling, threads);
    step.scratch = static_cast<int>(plan.blocks.size());
    plan.blocks.push_back({whole_lines(scratch_floats(step, tiling.lanes)) * step.threads, index, index});
    plan.weight_floats += step.depthwise_floats(tiling.lanes) + step.weight_floats(tiling.lanes);
    ++index;
  }
  plan.arena_floats = place(plan.blocks);
  return plan;
}

}  // namespace snug
