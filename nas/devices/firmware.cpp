#include <algorithm>
#include <span>

#include <snug/nas/devices/firmware.hpp>
#include <snug/nas/devices/firmware_weights.hpp>
#include <snug/nas/devices/firmware_work.hpp>
#include <snug/nas/signal/front_end_costs.hpp>
#include <snug/nn/graph/novelty_test.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr int stack_bytes = 640;     // as in scripts/firmware
constexpr int usual_word_bytes = 8;  // assumed for each word while the vocabulary is unknown
/// Guesses for a core whose compiler is unknown: against a Cortex-M0+, its code is larger and its stack
/// deeper.
constexpr double other_code_factor = 1.5;
constexpr int other_stack_bytes = 2048;
/// For each byte of a map that is read or written outside the tightly coupled memory: about 32 cycles for
/// each line of the cache.
constexpr double waiting_cycles_per_byte = 1;

double weighted_sum(const Terms& counts, std::span<const FirmwareWeight> weights, Core core, bool int8) {
  const int column = static_cast<int>(core == Core::other ? Core::cortex_m0plus : core);
  double sum = 0;
  for (const FirmwareWeight& weight : weights) {
    if (const auto found = counts.find(weight.name); found != counts.end())
      sum += found->second * weight.by_core[column][int8];
  }
  return sum;
}

/// Of a cache that replaces lines at random, when `bytes` are read over and over. The hit rate h solves
/// h = exp(-(1 - h) bytes / cache), which is close to (cache / bytes)^2.
double miss_rate(double bytes, double cache_bytes) {
  return bytes > cache_bytes ? 1 - cache_bytes * cache_bytes / (bytes * bytes) : 0;
}

/// The steps of a stage take turns, so the cache must hold the constants of them all.
double bytes_fetched(const CPlan& plan, double cache_bytes) {
  double fetched = 0;
  for (const CStage& stage : plan.stages) {
    const auto steps = std::span(plan.steps).subspan(stage.first, stage.end - stage.first);
    double together = 0;
    for (const CStep& step : steps) together += static_cast<double>(constant_bytes(step, plan.int8));
    for (const CStep& step : steps) {
      const auto own = static_cast<double>(constant_bytes(step, plan.int8));
      const int calls = divide_up(step.geometry.rows.out, step.rows_per_call());
      fetched += own * (1 + (calls - 1) * miss_rate(together, cache_bytes) +
                        (passes_over_constants(step) - calls) * miss_rate(own, cache_bytes));
    }
  }
  return fetched;
}

double map_traffic_bytes(const CPlan& plan) {
  double values = 0;
  for (const CStep& step : plan.steps) {
    const auto& [rows, columns] = step.geometry;
    values += 1.0 * rows.in * columns.in * step.inputs + 1.0 * rows.out * columns.out * step.outputs;
  }
  return values * plan.value_bytes();
}

std::int64_t all_constant_bytes(const Graph& graph, const CPlan& plan, const FirmwareEnds& ends,
                                const Device& device) {
  const Task& task = ends.task;
  const int step_bytes = plan.int8 ? 96 : 84;                         // a `step`
  std::int64_t bytes = std::int64_t{4} * std::min(task.classes, 16);  // the self-test's logits
  if (task.text) {
    bytes += device.vocabulary_bytes.value_or(std::int64_t{usual_word_bytes} * task.classes);
  } else {
    // Each label has a pointer, a closing zero and up to three bytes of alignment.
    const int normalisations = task.input.framing.front_end ? 1 : task.input.channels;
    bytes += device.label_bytes.value_or(std::int64_t{usual_label_bytes} * task.classes) +
             std::int64_t{8} * task.classes + std::int64_t{normalisations} * (plan.int8 ? 256 : 8);
  }
  for (const CStep& step : plan.steps) {
    const bool is_elementwise = step.kind == StepKind::copy || step.kind == StepKind::multiply;
    bytes += constant_bytes(step, plan.int8) + (is_elementwise ? 0 : step_bytes);
  }
  return bytes + (ends.has_novelty_test ? NoveltyTest::size_for(graph).bytes() : 0);
}

/// From one run of the network to a whole answer.
void add_front_end(FirmwareCosts& costs, const Task& task, Core core) {
  constexpr double cycles_per_instruction = 1.4;  // an estimate, for loads, branches and the FPU's latency
  constexpr int frame_scaling_bytes = 1500;       // of a picture model's code, which this has not
  const FrontEndCosts front_end(task.input);
  for (double* of_run : {&costs.instructions, &costs.cycles, &costs.waiting_cycles, &costs.bytes_fetched})
    *of_run *= task.input.runs_per_answer();
  costs.instructions += front_end.instructions(core);
  costs.cycles += cycles_per_instruction * front_end.instructions(core);
  costs.constant_bytes += front_end.constant_bytes;
  costs.flash_bytes += front_end.constant_bytes + front_end.code_bytes(core) - frame_scaling_bytes;
  // The example sums each label's probability, and GCC starts the stream at a multiple of 8.
  costs.ram_bytes +=
      (front_end.example_ram_bytes + std::int64_t{4} * task.classes + 7) / 8 * 8 + front_end.stream_bytes;
}

}  // namespace

double FirmwareCosts::milliseconds(const Board& board) const {
  return ((cycles + waiting_cycles) * board.cycle_ns.value() + bytes_fetched * board.fetched_byte_ns) / 1e6;
}

FirmwareCosts firmware_costs(const Graph& graph, const Device& device) {
  const Board& board = device.board;
  const COptions& options = device.c_options;
  const CPlan plan = make_c_plan(graph, options);
  const Task task = graph.task();
  const FirmwareEnds ends{task, device.counts_novelty_test && !task.text, options.camera};
  const bool is_other = board.core == Core::other;

  FirmwareCosts costs;
  costs.ram_bytes = plan.arena_bytes + (is_other ? other_stack_bytes : stack_bytes) +
                    (options.shared_arena ? 4 : 0) +
                    (options.camera ? divide_up(options.camera->frame_bytes(), 4) * 4 : 0);
  costs.constant_bytes = all_constant_bytes(graph, plan, ends, device);
  const double code = weighted_sum(code_parts(plan, ends), code_weights, board.core, plan.int8);
  costs.flash_bytes =
      costs.constant_bytes + static_cast<std::int64_t>(code * (is_other ? other_code_factor : 1));

  Terms work = schedule_work(plan, ends);
  for (int index = 0; index < std::ssize(plan.steps); ++index) {
    for (const auto& [name, count] : kernel_work(plan, index, ends)) work[name] += count;
    for (const auto& [name, count] : row_function_work(plan, index)) work[name] += count;
  }
  costs.instructions = weighted_sum(work, instruction_weights, board.core, plan.int8);
  costs.cycles = weighted_sum(work, cycle_weights, board.core, plan.int8);
  if (board.tightly_coupled_bytes && static_cast<double>(costs.ram_bytes) > *board.tightly_coupled_bytes)
    costs.waiting_cycles = waiting_cycles_per_byte * map_traffic_bytes(plan);
  costs.bytes_fetched = bytes_fetched(plan, board.cache_bytes);
  if (task.input.framing.front_end) add_front_end(costs, task, board.core);
  return costs;
}

// A greedy knapsack: each round takes the layer that saves the most time for each byte that it adds.
Objective spending_spare_flash(Objective objective, const Graph& graph) {
  Device& device = objective.device;
  const Graph delivered = device.delivered(graph);
  const auto is_own_flash_limit = [](const Limit& limit) {
    return limit.resource.name == resources::flash().name && !limit.is_default;
  };
  if (device.deployment != Deployment::generated_c || !delivered.is_int8() ||
      std::ranges::none_of(objective.hard, is_own_flash_limit))
    return objective;

  Board board = device.board;
  if (!board.cycle_ns) board = {.cycle_ns = 1};  // so that cycles alone decide
  const auto fits = [&](const FirmwareCosts& costs) {
    return std::ranges::all_of(objective.hard, [&](const Limit& limit) {
      return (limit.resource.name != resources::flash().name ||
              static_cast<double>(costs.flash_bytes) <= limit.allowed()) &&
             (limit.resource.name != resources::ram().name ||
              static_cast<double>(costs.ram_bytes) <= limit.allowed());
    });
  };
  std::set<int> open, &chosen = device.c_options.winograd_layers;
  for (const CStep& step : make_c_plan(delivered).steps) {
    if (suits_c_winograd(step)) open.insert(step.layers.result);
  }
  while (!open.empty()) {
    const FirmwareCosts before = firmware_costs(delivered, device);
    std::optional<int> best;
    double best_gain = 0;
    for (const int layer : open) {
      chosen.insert(layer);
      const FirmwareCosts after = firmware_costs(delivered, device);
      chosen.erase(layer);
      const double gain =
          (before.milliseconds(board) - after.milliseconds(board)) /
          static_cast<double>(std::max<std::int64_t>(1, after.flash_bytes - before.flash_bytes));
      if (gain > best_gain && fits(after)) best = layer, best_gain = gain;
    }
    if (!best) break;
    chosen.insert(*best);
    open.erase(*best);
  }
  return objective;
}

}  // namespace snug
