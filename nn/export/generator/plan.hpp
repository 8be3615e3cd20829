// The steps and the memory of the generated C. Like the runtime's plan it needs no weights, so a search can
// cost with it.
//
// Neighbouring steps form a stage, and take turns a row at a time, as in MCUNetV2 (Lin et al. 2021) but with
// no row computed twice. A map that lives within one stage is only a ring of its latest rows. The other maps
// are whole, and lie in a stack at the top of the arena. A stage's output may grow into the input that it is
// done with, which is how a depthwise layer runs in place:
//
//   [vectors][scratch][rings]   [new maps ->][older maps ...][the oldest]
#pragma once

#include <snug/nn/export/c_options.hpp>
#include <snug/nn/runtime/plan.hpp>

namespace snug {

/// As in nn/export/c/: TILE, CHUNK, MAX_QUADS and HALF_CHUNK.
constexpr int c_tile = 3, c_chunk = 32, c_max_quads = 128, c_winograd_chunk = c_chunk / 2;
constexpr int c_statistics_bytes = 16;  // a channel_statistics
/// The rows of a map that is whole. C's `y % rows` then changes no y.
constexpr int all_rows = 0x8000;

/// Where a map lies while a step runs.
struct Place {
  Index offset = 0;  // in bytes, like every size here
  int rows = all_rows;
};

/// A `View`'s block is one of the plan's maps.
struct CStep : PlannedStep {
  bool reads_picture = false;  // the first step of a picture model: a copy that normalises
  /// It computes its row y at the tick delay + y * period of its stage.
  Index period = 1, delay = 0;
  bool runs_alone = false;  // its maps do not advance at one pace, or are vectors
  int tile = c_tile;        // pixels that share each weight. With one less, a long window needs less scratch
  /// Its output shares a scale with a pool's or a concatenation's, whose range may reach below zero.
  bool shares_scale = false;
  Place input_at, residual_at, output_at;
  Index scratch_at = 0;

  /// The rows that it goes through, and how many of them one call computes.
  int rows() const { return kind == StepKind::global_average ? geometry.rows.in : geometry.rows.out; }
  int rows_per_call() const { return winograd ? 2 : 1; }
  /// Whether all of its rows could be one long row, which takes fewer calls and fuller tiles.
  bool can_join_rows() const;
  /// With its rows joined so.
  CStep with_joined_rows() const;
  /// Whether its kernel leaves the rest to `elementwise_row`, or it has no other kernel.
  bool has_elementwise_pass(bool int8) const;

  /// The C function that makes bytes of its int8 sums, unless its multipliers or its zero point are unusual.
  std::string_view usual_requantiser() const;
  /// Whether its sums are too long for one call of the int8 GEMM.
  bool is_deep(bool int8) const;

  Index scratch_bytes(bool int8) const;
  /// Whether its scratch holds values from row to row, and so is not shared within its stage.
  bool keeps_scratch() const { return reads_picture || kind == StepKind::global_average; }
};

/// How a step's weights lie in flash, in elements.
struct CLayout {
  CLayout(const PlannedStep& step, bool int8);

  int run = 0, padded_run = 0;  // the inputs in a row of the window, and those in its column
  int depth = 0;                // weights for each output; of Winograd's, for each point too
  int outputs = 0;              // with those that fill the last group
  Index weight_bytes = 0;
};

/// Whether `COptions::winograd_layers` may name the layer of this int8 step.
bool suits_c_winograd(const PlannedStep& step);

struct CMap {
  Index bytes = 0, row_bytes = 0;
  int first = 0, last = 0;  // the steps that use it. The caller's picture is there before step 0
  /// It lies at the bottom of the arena and never moves: a vector, a state or a result.
  bool is_fixed = false;
  Index earliest = 0;  // no row y of it is written before the tick earliest + y * period
  Index period = 1;
};

struct Move {
  Index from, to, bytes;
};

struct CStage {
  int first = 0, end = 0;   // its steps
  std::vector<Move> moves;  // before them, to make room
  Index ticks = 0;
};

struct CPlan {
  bool int8 = false;
  std::vector<CStep> steps;
  std::vector<CMap> maps;
  std::vector<CStage> stages;
  Index input_offset = 0;  // of `model_pixels`, or of a language model's word
  Index output_offset = 0, feature_offset = 0;
  Index words_offset = 0;  // of a language model's `word_memory`
  Index front_end_scratch_offset = 0;
  bool features_are_rectified = false, has_states = false;
  Index arena_bytes = 0;

  int value_bytes() const { return int8 ? 1 : 4; }
};

/// Layers are numbered as in `simplify(graph)`.
CPlan make_c_plan(const Graph& graph, const COptions& options = {});

}  // namespace snug
