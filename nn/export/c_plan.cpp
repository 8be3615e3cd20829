#include <snug/nn/export/c_plan.hpp>
#include <snug/nn/graph/simplify.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

CLayout::CLayout(const PlannedStep& step, bool int8)
    : run(step.inputs * (step.kind == StepKind::dense ? step.geometry.columns.size : 1)),
      padded_run(int8 ? divide_up(run, 4) * 4 : run),
      depth(step.depth() / run * padded_run),
      group(int8 ? 2 : 4),
      outputs(step.has_weights() ? divide_up(step.outputs, group) * group : 0),
      depthwise_channels(step.has_depthwise() ? divide_up(step.inputs, 4) * 4 : 0) {}

Plan make_c_plan(const Graph& graph) {
  Plan plan = fuse(simplify(graph));
  for (int index = 0; PlannedStep & step : plan.steps) {
    // Two columns, and behind them a row of the window or a depthwise result.
    const CLayout layout(step, plan.int8);
    const int line = step.kind == StepKind::pointwise ? 0 : layout.padded_run;
    step.scratch = static_cast<int>(plan.blocks.size());
    plan.blocks.push_back({!step.has_weights() ? 0
                           : plan.int8         ? layout.depth + line / 4
                                               : 2 * layout.depth + line,
                           index, index});
    ++index;
  }
  plan.arena_words = place(plan.blocks) + (plan.int8 ? 1 : 3);  // channels are read in fours
  return plan;
}

}  // namespace snug
