#include <algorithm>
#include <numeric>
#include <utility>

#include <snug/nn/export/generator/signal_input.hpp>
#include <snug/nn/export/generator/stages.hpp>
#include <snug/nn/export/generator/words.hpp>
#include <snug/nn/graph/simplify.hpp>
#include <snug/nn/runtime/novelty.hpp>

namespace snug {
namespace {

/// A picture model starts with a step from the caller's bytes, which are the last map, to the network's
/// input.
CStep picture_step(const Plan& fused, const MapShape& shape) {
  CStep step;
  step.reads_picture = true;
  step.geometry = Window{}.over(shape);
  step.inputs = step.outputs = shape.channels;
  step.input = {static_cast<int>(fused.blocks.size()), 0, shape.channels};
  step.output = fused.input;
  return step;
}

void add_steps_and_maps(CPlan& plan, const Plan& fused, const Task& task, const COptions& options) {
  const int shift = task.text ? 0 : 1;
  if (!task.text) plan.steps.push_back(picture_step(fused, task.input));
  for (const PlannedStep& step : fused.steps) {
    plan.steps.push_back({step});
    plan.steps.back().winograd =
        plan.int8 && options.winograd_layers.contains(step.layers.result) && suits_c_winograd(step);
  }
  for (const Block& block : fused.blocks)
    plan.maps.push_back({.bytes = 4 * block.size, .first = block.first + shift, .last = block.last + shift});
  plan.maps[fused.input.block].first = task.text ? -1 : 0;
  for (const View& state : fused.states) plan.maps[state.block].first = -1;

  for (CStep& step : plan.steps) {
    step.shares_scale =
        step.output.pitch != step.outputs || std::ranges::any_of(plan.steps, [&](const CStep& reader) {
          const bool keeps_scale = reader.kind == StepKind::max_pool ||
                                   reader.kind == StepKind::average_pool || reader.kind == StepKind::copy;
          return keeps_scale && reader.input.block == step.output.block;
        });
    CMap& map = plan.maps[step.output.block];
    map.row_bytes = Index{step.geometry.columns.out} * step.output.pitch * plan.value_bytes();
    map.is_fixed |= step.geometry.rows.out == 1 || step.output.has_own_pitch;
  }
  plan.maps[fused.output.block].is_fixed = true;
  for (CMap& map : plan.maps) {
    map.is_fixed |= task.text;
    if (!map.is_fixed) map.bytes = aligned(map.bytes, map_alignment);
  }
  if (task.text) return;
  const bool lies_outside = options.camera || task.input.framing.front_end;
  plan.maps.push_back({.bytes = lies_outside ? 0 : aligned(task.input.count(), map_alignment),
                       .row_bytes = Index{task.input.width} * task.input.channels,
                       .first = -1,
                       .last = lies_outside ? -1 : 0});
}

/// Gives every map and every step's scratch an offset, stage by stage.
class Placer {
 public:
  Placer(CPlan& plan, const std::vector<StageMemory>& stages)
      : plan_(plan), places_(plan.maps.size()), floors_(stages.size()) {
    place_fixed_maps(stages);
    for (int index = 0; const StageMemory& stage : stages)
      top_ = std::max(top_, floors_[index++] + stage.total() - stage.fixed_bytes);
    top_ = aligned(top_, 4);
    if (const int picture = plan.steps[0].input.block; !plan.maps[picture].is_fixed) {
      places_[picture].offset = top_ - plan.maps[picture].bytes;
      stack_.push_back(picture);
    }
    for (int index = 0; const StageMemory& stage : stages) place_stage(stage, floors_[index++]);
  }

  Index top() const { return top_; }
  /// Of a fixed map, or of the caller's picture.
  Index offset(const View& view) const {
    return places_[view.block].offset + Index{view.first_channel} * plan_.value_bytes();
  }

 private:
  void place_fixed_maps(const std::vector<StageMemory>& stages) {
    const auto stage_of = [&](int step) {
      return static_cast<int>(std::ranges::upper_bound(stages, step, {}, &StageMemory::end) - stages.begin());
    };
    std::vector<Block> blocks;
    for (const CMap& map : plan_.maps) {
      if (map.is_fixed) blocks.push_back({map.bytes, stage_of(map.first), stage_of(map.last)});
    }
    place(blocks);
    auto block = blocks.begin();
    for (std::size_t map = 0; map < places_.size(); ++map) {
      if (!plan_.maps[map].is_fixed) continue;
      places_[map].offset = block->offset;
      for (int stage = block->first; stage <= block->last; ++stage)
        floors_[stage] = std::max(floors_[stage], block->offset + block->size);
      ++block;
    }
  }

  Index bottom_of_stack() const { return stack_.empty() ? top_ : places_[stack_.back()].offset; }

  /// Closes the gaps that dead maps have left.
  std::vector<Move> compact() {
    std::vector<Move> moves;
    for (Index to = top_; const int map : stack_) {
      const Index bytes = plan_.maps[map].bytes, from = places_[map].offset;
      places_[map].offset = to -= bytes;
      if (from == to) continue;
      if (!moves.empty() && moves.back().from == from + bytes) {
        moves.back() = {from, to, moves.back().bytes + bytes};
      } else {
        moves.push_back({from, to, bytes});
      }
    }
    return moves;
  }

  /// `floor` is where the fixed maps end.
  void place_stage(const StageMemory& memory, Index floor) {
    CStage& stage = plan_.stages.emplace_back(CStage{memory.first, memory.end});
    const std::span steps = std::span(plan_.steps).subspan(memory.first, memory.end - memory.first);
    std::erase_if(stack_, [&](int map) { return plan_.maps[map].last < memory.first; });
    if (floor + memory.scratch_bytes + memory.ring_bytes + memory.new_bytes > bottom_of_stack())
      stage.moves = compact();

    for (const int map : memory.new_maps) {
      places_[map].offset =
          bottom_of_stack() - (map == memory.new_maps[0] ? memory.lead : plan_.maps[map].bytes);
      stack_.push_back(map);
    }
    for (Index next = floor + memory.scratch_bytes; const auto& [map, rows] : memory.rings) {
      places_[map] = {next, rows};
      next += aligned(rows * plan_.maps[map].row_bytes, 4);
    }
    if (memory.joins_rows) steps[0] = steps[0].with_joined_rows();
    // Kept scratch lies above that which the other steps share.
    Index shared_end = floor + memory.scratch_bytes;
    for (CStep& step : steps)
      step.scratch_at = step.keeps_scratch() ? shared_end -= step.scratch_bytes(plan_.int8) : floor;
    for (CStep& step : steps) {
      if (step.has_weights() && floor + step.scratch_bytes(plan_.int8) > shared_end) step.tile = memory.tile;
      step.input_at = {offset(step.input), places_[step.input.block].rows};
      step.output_at = {offset(step.output), places_[step.output.block].rows};
      if (step.residual) step.residual_at = {offset(*step.residual), places_[step.residual->block].rows};
    }
    stage.ticks = start_clock(steps);
  }

  /// Lets the steps' clock start at 0, and tick no more often than it must. Returns its ticks.
  static Index start_clock(std::span<CStep> steps) {
    const Index start = std::ranges::min_element(steps, {}, &CStep::delay)->delay;
    Index unit = 0, ticks = 0;
    for (const CStep& step : steps) unit = std::gcd(unit, std::gcd(step.period, step.delay - start));
    for (CStep& step : steps) {
      step.delay = (step.delay - start) / unit;
      step.period /= unit;
      ticks = std::max(ticks, step.delay + (step.rows() - 1) * step.period + 1);
    }
    return ticks;
  }

  CPlan& plan_;
  std::vector<Place> places_;  // by map
  std::vector<Index> floors_;  // by stage
  std::vector<int> stack_;     // the whole maps that are not fixed, from the top down
  Index top_ = 0;
};

}  // namespace

CPlan make_c_plan(const Graph& graph, const COptions& options) {
  const Graph simplified = simplify(graph);
  const Plan fused = fuse(simplified, false);
  const View features = feature_view(fused, simplified);
  CPlan plan{
      .int8 = fused.int8, .features_are_rectified = features.rectified, .has_states = !fused.states.empty()};
  add_steps_and_maps(plan, fused, graph.task(), options);
  set_clocks(plan);
  const Placer placer(plan, choose_stages(plan, options.goal));
  plan.input_offset = graph.task().text ? placer.offset(fused.input) : plan.steps[0].input_at.offset;
  plan.output_offset = placer.offset(fused.output);
  plan.feature_offset = placer.offset(features);
  Index top = placer.top();
  if (const std::optional<FrontEnd>& front_end = graph[0].framing.front_end) {
    // The front end runs between two runs of the network, and so may use all but the last results.
    const auto end_of = [&](const View& view) { return placer.offset(view) + plan.maps[view.block].bytes; };
    plan.front_end_scratch_offset = aligned(std::max(end_of(fused.output), end_of(features)), 4);
    top = std::max(top, plan.front_end_scratch_offset + c_front_end_scratch_bytes(*front_end));
  }
  plan.arena_bytes = top + 4 * plan.value_bytes();  // channels are read in quads
  if (const Task task = graph.task(); task.text)
    plan.words_offset = std::exchange(plan.arena_bytes, plan.arena_bytes + c_word_memory_bytes(task.classes));
  return plan;
}

}  // namespace snug
