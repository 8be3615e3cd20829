// What the network is, and where its time and memory go.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/apps/cli/units.hpp>
#include <snug/apps/report/chart.hpp>
#include <snug/apps/report/networks.hpp>
#include <snug/apps/report/sections.hpp>
#include <snug/nn/graph/simplify.hpp>
#include <snug/nn/models/genotype.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/runtime/timing.hpp>

namespace snug {
namespace {

std::string scrolling(const std::string& markup) { return R"(<div class="scrolls">)" + markup + "</div>"; }

std::string radar_card(const Json& details) {
  if (!details.contains("baseline") || !details.contains("costs")) return "";
  const Json& baseline = details["baseline"];
  std::vector<std::pair<std::string, double>> spokes;
  for (const Json& cost : details["costs"]) {
    if (const double ratio = number_at(cost, "used") / number_at(baseline, cost.at("key"));
        std::isfinite(ratio))
      spokes.emplace_back(cost.at("name"), ratio);
  }
  const std::string name = baseline.at("name");
  return card("Costs beside " + name, draw_radar(spokes, name),
              "For the same input and device. Smaller is cheaper. The baseline is costed, not trained.");
}

std::string operations_card(const std::string& title, const std::vector<std::string_view>& operations) {
  std::map<std::string_view, double> counts;
  for (const std::string_view name : operations) ++counts[name];
  std::vector<Bar> rows;
  rows.reserve(counts.size());
  for (const auto& [name, count] : counts)
    rows.push_back(
        {std::string(name), fmt::format("{}", count), "", count / static_cast<double>(operations.size())});
  return card(title, bars(rows), fmt::format("Of {} in the cell.", operations.size()));
}

std::string structure_cards(const RunFiles& run, const Graph& graph) {
  std::string counts, diagrams;
  if (const std::string text = run.result().value("genotype", ""); text.starts_with("Genotype(normal")) {
    const Genotype genotype = std::get<Genotype>(parse_genotype(text));
    for (const auto& [name, cell] :
         {std::pair<std::string, Cell>("Normal", genotype.normal), {"Reduction", genotype.reduction}}) {
      std::vector<std::string_view> operations;
      for (const auto& block : cell.blocks) {
        for (const Edge& edge : block)
          operations.push_back(cell_operation_names[static_cast<int>(edge.operation)]);
      }
      counts += operations_card(name + " cell's operations", operations);
      diagrams += card(name + " cell", scrolling(draw_cell(cell)),
                       "From the top down. Blue boxes have weights.", true);
    }
    return counts + diagrams;
  }
  if (const Layer* layer = recurrent_cell(graph); layer && layer->kind == LayerKind::highway) {
    std::vector<std::string_view> operations;
    for (const HighwayNode& node : layer->cell.nodes)
      operations.push_back(node_activation_names.at(static_cast<int>(node.activation)));
    counts = operations_card("The cell's activations", operations);
  }
  return counts + card("Layers", scrolling(draw_network(graph)),
                       "From the top down, with each new shape. Blue boxes have weights.");
}

std::string step_cards(const Graph& graph) {
  Runtime runtime(graph, stand_in_weights(graph));
  const Plan& plan = runtime.plan();
  const Graph simple = simplify(graph);
  const std::vector<double> times = time_steps(runtime, 0.1);
  const double total = std::accumulate(times.begin(), times.end(), 0.0), longest = std::ranges::max(times);

  std::vector<Point> time, alive, with_weights;
  std::vector<Bar> rows;
  for (int index = 0; const PlannedStep& step : plan.steps) {
    double bytes = 0;
    for (const Block& block : plan.blocks)
      bytes += block.first <= index && index <= block.last ? 4.0 * static_cast<double>(block.size) : 0;
    const double weights = 4.0 * static_cast<double>(plan.packed_words(step)), ms = times[index],
                 number = ++index;
    time.push_back({number, 1000 * ms});
    alive.push_back({number, bytes});
    with_weights.push_back({number, bytes + weights});
    const Layer& layer = simple[std::max({step.layers.result, step.layers.input, 0})];
    rows.push_back(
        {fmt::format("{} {}", index,
                     layer.name.empty() ? describe(layer)
                                        : fmt::format("{}", fmt::join(split(layer.name, '.'), " "))),
         format_amount(ms, Unit::milliseconds),
         fmt::format("{} alive, {} of weights", format_amount(bytes, Unit::bytes),
                     format_amount(weights, Unit::bytes)),
         ms / longest});
  }
  const Axis steps{"layer, as fused by the runtime", {}, true};
  constexpr auto columns = Series::Mark::columns;
  return card("Time per layer",
              draw_chart(steps, {"microseconds", {}, true}, {{"", columns, colour::main, time}}),
              fmt::format("Measured on one thread of the machine that drew this page: {} in all.",
                          format_amount(total, Unit::milliseconds))) +
         card("Memory per layer",
              draw_chart(steps, {"bytes", {}, true},
                         {{"its weights", columns, colour::muted, with_weights},
                          {"maps and scratch alive", columns, colour::main, alive}}),
              "Exact, for snug's runtime on that machine.") +
         card("Each layer", scrolling(bars(rows)), "The same figures, by name.");
}

}  // namespace

std::string network_cards(const RunFiles& run) {
  return run.graph ? radar_card(run.details) + step_cards(*run.graph) + structure_cards(run, *run.graph) : "";
}

}  // namespace snug
