#include <algorithm>
#include <set>

#include <snug/nas/devices/microcontroller.hpp>
#include <snug/nn/export/c_plan.hpp>
#include <snug/nn/graph/novelty_test.hpp>
#include <snug/nn/io/json_field.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-board";
constexpr int stack_bytes = 640;  // as in apps/firmware/mps2_an500.ld
constexpr int data_cache_bytes = 32 << 10;

struct ByType {
  double float32, int8;
  double of(const Plan& plan) const { return plan.int8 ? int8 : float32; }
};

/// Instructions for each count.
const std::map<std::string, ByType>& instruction_weights() {
  static const std::map<std::string, ByType> weights{
      {"activations", {57.2, 6.538}},
      {"average_outputs", {14.67, 26.12}},
      {"average_taps", {9.113, 9.323}},
      {"averaged_values", {8.929, 8.963}},
      {"averages", {34.47, 19.99}},
      {"clipped_activations", {19.22, 6.538}},
      {"column_inputs", {8.201, 2.308}},
      {"contrast_values", {11, 11}},
      {"copied_inputs", {3.949, 4.294}},
      {"copied_pixels", {41.44, 47.94}},
      {"copied_taps", {27.42, 3.795}},
      {"copied_values", {12.32, 14.92}},
      {"depthwise_outputs", {23.67, 44.57}},
      {"depthwise_pixels", {80.63, 83.56}},
      {"depthwise_quads", {33.53, 27.75}},
      {"depthwise_rows", {11.13, 14.22}},
      {"depthwise_taps", {29.82, 16.51}},
      {"finished_pixels", {18.69, 10.56}},
      {"input_values", {14.01, 10.03}},
      {"labels", {6.648, 0}},
      {"lone_products", {13.1, 0}},
      {"max_outputs", {13.4, 18.78}},
      {"max_taps", {8.927, 8.239}},
      {"middle_outputs", {11.93, 38.45}},
      {"multiplied_values", {14.5, 36.61}},
      {"padded_inputs", {2.289, 2.931}},
      {"pool_pixels", {70.06, 87.59}},
      {"pool_rows", {7.738, 7.106}},
      {"product_groups", {52.01, 56.99}},
      {"product_outputs", {10.43, 29.35}},
      {"product_pixels", {75.15, 60.69}},
      {"products", {17.96, 4.177}},
      {"rectified_depthwise_taps", {30.02, 18.59}},
      {"rectified_inputs", {10.02, 0.411}},
      {"residuals", {12.94, 61.24}},
      {"steps", {69.75, 235.6}},
      {"window_pixels", {50.58, 22.06}},
      {"window_rows", {53.48, 84.06}},
  };
  return weights;
}

/// Bytes of code that a kind of step brings with it.
constexpr ByType step_code(StepKind kind) {
  switch (kind) {
    case StepKind::pointwise: return {64, 68};
    case StepKind::dense: return {688, 672};
    case StepKind::depthwise: return {12, 12};
    case StepKind::separable: return {52, 72};
    case StepKind::max_pool: return {348, 348};
    case StepKind::average_pool: return {368, 392};
    case StepKind::copy: return {168, 160};
    case StepKind::global_average: return {168, 244};
    case StepKind::multiply: return {220, 324};
    case StepKind::lookup: return {400, 0};
  }
  return {};
}

/// Bytes of code that GEMMs, depthwise layers and steps pixel by pixel have in common, and those of every
/// firmware.
constexpr ByType product_code{696, 952}, depthwise_code{604, 628}, pixel_code{88, 84},
    common_code{1620, 1860};
/// An activation without an exponential. The common code includes the others, and int8 has tables.
constexpr ByType clipped_activation_code{68, 0};
/// The novelty test, and the firmware's line for it.
constexpr ByType novelty_code{560, 560};
constexpr ByType step_entry_bytes{100, 132};

/// Over all outputs along an axis: their taps that lie inside the map, and the outputs that have all of them
/// there.
struct Coverage {
  explicit Coverage(const kernels::Axis& axis) {
    for (int out = 0; out < axis.out; ++out) {
      int inside = 0;
      for (int tap = 0, in = out * axis.stride - axis.pad; tap < axis.size; ++tap, in += axis.dilation)
        inside += in >= 0 && in < axis.in;
      taps += inside;
      whole += inside == axis.size;
    }
  }
  double taps = 0, whole = 0;
};

void count_step(const PlannedStep& step, bool int8, Terms& n) {
  const kernels::Axis &y = step.geometry.rows, &x = step.geometry.columns;
  const CLayout layout(step, int8);
  const Coverage down(y), across(x);
  const int count = y.out * x.out;
  const double pixels = count, outputs = pixels * step.outputs, taps = down.taps * across.taps;
  n["steps"] += 1;
  n["residuals"] += step.residual && step.kind != StepKind::multiply ? outputs : 0;
  n[traits_of(step.activation).uses_exponential ? "activations" : "clipped_activations"] +=
      step.activation != Activation::none ? outputs : 0;
  n["finished_pixels"] +=
      step.residual || step.activation != Activation::none || !step.has_weights() ? pixels : 0;

  if (step.has_weights()) {
    const int pairs = int8 ? divide_up(count, 2) : count / 2, groups = layout.outputs / layout.group;
    n["products"] += 1.0 * pairs * groups * layout.depth;
    n["lone_products"] += int8 ? 0 : 1.0 * (count % 2) * groups * layout.depth;
    n["product_groups"] += 1.0 * divide_up(count, 2) * groups;
    n["product_outputs"] += int8 ? 1.0 * pairs * step.outputs : outputs;
    n["product_pixels"] += pixels;
    n[step.input.rectified && step.kind == StepKind::dense ? "rectified_inputs" : "column_inputs"] +=
        pixels * layout.depth;
  }
  if (step.kind == StepKind::dense) {
    const bool gapless = x.size == 1 || x.dilation * step.input.pitch == step.inputs;
    const double in_place = gapless ? down.taps * across.whole * x.size : 0,
                 copied = pixels * step.taps() - in_place;
    n["window_pixels"] += pixels;
    n["window_rows"] += pixels * y.size;
    n["copied_taps"] += copied;
    n["copied_inputs"] += (taps - in_place) * step.inputs;
    n["padded_inputs"] += (pixels * step.taps() - taps) * step.inputs;
  }
  if (step.has_depthwise()) {
    const double quads = layout.depthwise_channels / 4.0;
    n[step.input.rectified ? "rectified_depthwise_taps" : "depthwise_taps"] += taps * quads;
    n["depthwise_rows"] += down.taps * x.out * quads;
    n["depthwise_quads"] += pixels * quads;
    n[step.has_weights() ? "middle_outputs" : "depthwise_outputs"] += pixels * step.inputs;
    n["depthwise_pixels"] += pixels;
  }
  if (step.kind == StepKind::max_pool || step.kind == StepKind::average_pool) {
    const std::string kind = step.kind == StepKind::max_pool ? "max" : "average";
    n[kind + "_taps"] += taps * step.inputs;
    n[kind + "_outputs"] += outputs;
    n["pool_rows"] += down.taps * x.out * step.inputs;
    n["pool_pixels"] += pixels;
  }
  if (step.kind == StepKind::copy || step.kind == StepKind::multiply || step.kind == StepKind::lookup) {
    n[step.kind == StepKind::multiply ? "multiplied_values" : "copied_values"] += outputs;
    n["copied_pixels"] += pixels;
  }
  if (step.kind == StepKind::global_average) {
    n["averaged_values"] += 1.0 * y.in * x.in * step.inputs;
    n["averages"] += step.inputs;
  }
}

double code_bytes(const Plan& plan) {
  std::set<StepKind> kinds;
  std::set<Activation> clipped;
  for (const PlannedStep& step : plan.steps) {
    kinds.insert(step.kind);
    if (step.activation != Activation::none && !traits_of(step.activation).uses_exponential)
      clipped.insert(step.activation);
  }
  const auto any = [&](std::initializer_list<StepKind> wanted) {
    return std::ranges::any_of(wanted, [&](StepKind kind) { return kinds.contains(kind); });
  };
  using enum StepKind;
  double bytes =
      common_code.of(plan) + static_cast<double>(clipped.size()) * clipped_activation_code.of(plan);
  for (const StepKind kind : kinds) bytes += step_code(kind).of(plan);
  if (any({pointwise, dense, separable})) bytes += product_code.of(plan);
  if (any({depthwise, separable})) bytes += depthwise_code.of(plan);
  if (any({depthwise, max_pool, average_pool, copy})) bytes += pixel_code.of(plan);
  return bytes;
}

}  // namespace

FirmwareCosts firmware_costs(const Graph& graph, const Device& device) {
  const Plan plan = make_c_plan(graph);
  const Task task = graph.task();
  FirmwareCosts costs{.ram_bytes = std::int64_t{4} * plan.arena_words + stack_bytes};
  const double value_bytes = plan.int8 ? 1 : 4, channel_bytes = plan.int8 ? 12 : 4;
  // Each label has a pointer, a closing zero and up to three bytes of alignment.
  double flash =
      code_bytes(plan) +
      static_cast<double>(device.label_bytes.value_or(std::int64_t{usual_label_bytes} * task.classes)) +
      8.0 * task.classes + 4 * std::min(task.classes, 16) + task.input.channels * (plan.int8 ? 256 : 8);
  for (const PlannedStep& step : plan.steps) {
    const CLayout layout(step, plan.int8);
    const double constants = layout.outputs * (layout.depth * value_bytes + channel_bytes) +
                             layout.depthwise_channels * (step.taps() * value_bytes + channel_bytes) +
                             (plan.int8 && step.activation != Activation::none ? 256 : 0);
    flash += constants + step_entry_bytes.of(plan);
    costs.bytes_fetched +=
        constants *
        (constants > data_cache_bytes ? divide_up(step.geometry.rows.out * step.geometry.columns.out, 2) : 1);
    count_step(step, plan.int8, costs.work);
  }
  if (device.counts_novelty_test && !task.text) {
    flash += novelty_code.of(plan) + static_cast<double>(NoveltyTest::size_for(graph).bytes());
    costs.work["contrast_values"] = static_cast<double>(task.input.count());
  }
  costs.flash_bytes = static_cast<std::int64_t>(flash);
  costs.work["input_values"] = static_cast<double>(task.input.count());
  costs.work["labels"] = task.classes;
  for (const auto& [name, weight] : instruction_weights())
    costs.instructions += costs.work[name] * weight.of(plan);
  return costs;
}

double Board::milliseconds(const FirmwareCosts& costs) const {
  return (costs.instructions * instruction_ns + costs.bytes_fetched * fetched_byte_ns) / 1e6;
}

Board calibrate_board(const std::vector<std::pair<Graph, double>>& timings) {
  const Board usual;
  std::vector<Observation> together, apart;
  double min_share = 1, max_share = 0;  // of the usual time that goes to fetching
  for (const auto& [graph, milliseconds] : timings) {
    const FirmwareCosts costs = firmware_costs(graph);
    const double total = 1e6 * usual.milliseconds(costs),
                 fetching = costs.bytes_fetched * usual.fetched_byte_ns;
    together.push_back({{{"all", total}}, milliseconds});
    apart.push_back({{{"fetching", fetching}, {"running", total - fetching}}, milliseconds});
    min_share = std::min(min_share, fetching / total);
    max_share = std::max(max_share, fetching / total);
  }
  const bool tells_apart = max_share - min_share > 0.15;
  const Terms factors = fit_latency(tells_apart ? apart : together);
  return {usual.instruction_ns * factors.at(tells_apart ? "running" : "all"),
          usual.fetched_byte_ns * factors.at(tells_apart ? "fetching" : "all"),
          static_cast<int>(timings.size())};
}

Json board_to_json(const Board& board) {
  return {{"format", format},
          {"version", 1},
          {"instruction_ns", board.instruction_ns},
          {"fetched_byte_ns", board.fetched_byte_ns},
          {"timings", board.timings}};
}

bool is_board(const Json& file) { return file.contains("format") && file["format"] == format; }

Board board_from_json(const Json& file) {
  require_format(file, format, 1);
  const JsonField field(file);
  const Board board{field["instruction_ns"].number(), field["fetched_byte_ns"].number(),
                    field["timings"].whole_number()};
  if (board.instruction_ns < 0 || board.fetched_byte_ns < 0 ||
      board.instruction_ns + board.fetched_byte_ns == 0)
    fail<InputError>("a board's times cannot be negative, nor both zero");
  return board;
}

Device board_device(const std::string& name, const Board& board) {
  const auto fill = [board](const Device& device, const Graph& graph, Costs& costs) {
    const FirmwareCosts firmware = firmware_costs(graph, device);
    costs.flash_bytes = firmware.flash_bytes;
    costs.peak_ram_bytes = firmware.ram_bytes;
    costs.instructions = firmware.instructions;
    costs.latency_ms = board.milliseconds(firmware);
  };
  return {.name = name,
          .cache_bytes = {data_cache_bytes, 0, 0},
          .fill = fill,
          .flash_source = firmware_flash_source,
          .ram_source = firmware_ram_source,
          .deployment = Deployment::generated_c,
          .is_microcontroller = true};
}

}  // namespace snug
