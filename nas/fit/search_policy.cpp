#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/cli/search_options.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/nas/assumed_limits.hpp>
#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/spaces/recurrent_space.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

/// "3-5", or "4" for exactly that many.
auto range_within(int least, int most) {
  return [=](const std::string& text) {
    const std::vector<std::string> ends = split(text, '-');
    if (ends.size() > 2) fail<InputError>("expected a range such as 2-7, got '", text, "'");
    const int fewest = parse_whole(ends.front(), least, most);
    return std::pair(fewest, parse_whole(ends.back(), fewest, most));
  };
}

std::pair<Resource, double> parse_preference(const std::string& text) {
  const std::map<std::string, Resource> known{{"latency", resources::latency()},
                                              {"ram", resources::ram()},
                                              {"flash", resources::flash()},
                                              {"params", resources::parameters()},
                                              {"macs", resources::macs()}};
  const std::vector<std::string> parts = split(text, '=');
  if (parts.size() != 2 || !known.contains(parts[0]))
    fail<InputError>("expected latency, ram, flash, params or macs and a weight, such as macs=0.1; got '",
                     text, "'");
  return {known.at(parts[0]), parse_positive(parts[1])};
}

/// The cheapest cell of so many nodes: a chain of ReLUs.
HighwayCell chain_cell(int nodes) {
  HighwayCell cell{{HighwayNode{}}};
  while (cell.size() < nodes) cell.nodes.push_back({Activation::relu, cell.size() - 1});
  cell.outputs = cell.loose_ends();
  return cell;
}

/// Five sizes, from the widest at which the smallest cell fits down to about half of that.
std::vector<int> hidden_sizes(const Task& task, const Objective& objective, int nodes) {
  const HighwayCell cell = chain_cell(nodes);
  const int widest = objective.hard.empty() ? 256 : 1024;
  std::vector<int> sizes;
  for (int hidden = 4; hidden <= widest; hidden += hidden < 32    ? 4
                                                   : hidden < 64  ? 8
                                                   : hidden < 128 ? 16
                                                   : hidden < 384 ? 32
                                                                  : 64) {
    if (!sizes.empty() && !objective.fits(cost(highway_model(cell, hidden, task.classes), objective.device)))
      break;
    sizes.push_back(hidden);
  }
  return {sizes.end() - std::min<Index>(5, std::ssize(sizes)), sizes.end()};
}

}  // namespace

std::vector<Option> SearchOptions::options(bool with_presets) {
  const auto prefer = [this](const std::string& list) {
    for (const std::string& item : split(list, ',')) preferences.push_back(parse_preference(item));
  };
  std::vector<Option> all = join(
      {budget.options(),
       size.options(),
       {choice_option("--space", {"compact", "cells", "recurrent"}, space_name,
                      "What to search (default: by the data)"),
        choice_option("--preset", {"paper-cnn", "paper-rnn"}, preset,
                      "The budget, sizes and recipe of Cassimon et al."),
        choice_option("--strategy", {"reinforce", "random", "evolution"}, strategy,
                      "Who samples (default: reinforce)"),
        flag("--no-limits", no_limits, "Drop the preset's constraints, and reward the score alone"),
        option("--blocks", "A-B", blocks, range_within(1, most_blocks),
               "Blocks in a convolutional cell (default: 1-7)"),
        option("--nodes", "A-B", nodes, range_within(2, HighwayCell::most_nodes),
               "Nodes in a recurrent cell (default: 2-12; preset: 2-24)"),
        option("--warm-up", "SHARE", warm_up, parse_share,
               "Of the rounds that train uniform samples first (default: half; cells and text: a third)"),
        option("--accuracy-weight", "X", accuracy_weight, parse_number, "Of the proxy score (default: 1)"),
        option("--cache-weight", "X", cache_weight, parse_number,
               "Of the cache room (default: 0; presets: 1e-13)"),
        option("--entropy-weight", "X", entropy_weight, parse_number,
               "Of the controller's entropy (default: 0; paper-rnn: 1e-4)"),
        choice_option("--entropy", {"sum", "mean"}, entropy,
                      "Over an architecture's decisions (default: sum)"),
        {"--prefer-less", "COST=WEIGHT,...", "Soft objectives, such as latency=0.1,flash=0.05", prefer},
        choice_option("--combine", {"linear", "chebyshev"}, combine, "The soft objectives (default: linear)"),
        text_option("--shared-weights", "RUN", shared_weights,
                    "Search an earlier run's space on its weights, in seconds")}});
  if (!with_presets)
    std::erase_if(
        all, [](const Option& option) { return option.name == "--preset" || option.name == "--no-limits"; });
  return all;
}

bool SearchOptions::is_compact() const {
  return space_name == "compact" ||
         (space_name.empty() && preset.empty() && !blocks && size.repeats == 0 && size.filters == 0);
}

bool SearchOptions::is_for_text(const DataOptions& data) const {
  if (!preset.empty() && !space_name.empty() && space_name != (preset == "paper-rnn" ? "recurrent" : "cells"))
    fail<InputError>("--preset ", preset, " does not search --space ", space_name);
  if (preset.empty() && space_name.empty()) return data.looks_like_text();
  return preset == "paper-rnn" || space_name == "recurrent";
}

Objective SearchOptions::objective(const std::vector<std::string>& labels, bool text) const {
  BudgetOptions wanted = budget;
  if (!preset.empty() && wanted.device.empty()) wanted.device = "pi3b-paper";
  if (no_limits && wanted.has_limit()) fail<InputError>("--no-limits cannot go with a limit");
  const bool constrained = !preset.empty() && !no_limits;
  if (constrained) {
    wanted.latency = wanted.latency.value_or(preset == "paper-rnn" ? 330 : 1000);
    wanted.ram = wanted.ram.value_or(preset == "paper-rnn" ? 500e6 : 5e6);
  }
  if (!wanted.has_limit() && preset.empty() && (is_part_of_fit || (!text && is_compact()))) {
    wanted.parameters = text ? 2e6 : 1e5;
    if (!text) wanted.macs = 1e7;
  }
  if (text && wanted.runtime == "tflite-micro")
    fail<InputError>("--runtime tflite-micro: a language model has no TFLite export; choose --runtime c");
  wanted.needs_latency =
      std::ranges::any_of(preferences, [](const auto& p) { return p.first.unit == Unit::milliseconds; });
  Objective result = wanted.objective(labels);
  result.chebyshev = combine == "chebyshev";
  result.soft = {performance(accuracy_weight),
                 cache_room(cache_weight.value_or(constrained ? 1e-13 : 0), result.device)};
  return result;
}

void SearchOptions::assume_limits(Objective& objective, const Task& task,
                                  const std::vector<int>& resolutions) const {
  if (!preset.empty()) return;
  if (budget.implies_microcontroller() && budget.runtime.empty())
    say("These limits are a microcontroller's, so the costs are those of the generated C on an rt1060. "
        "--device and --runtime choose otherwise.");
  if (task.text ? size.hidden_units(0) > 0 : !is_compact()) return;

  constexpr int slim_hidden = 8;
  const Graph slim = task.text
                         ? highway_model(chain_cell(nodes ? nodes->first : 2), slim_hidden, task.classes)
                         : slim_compact_network(task, std::ranges::min(resolutions));
  std::vector<std::string> figures;
  for (const Limit& limit : assumed_limits(objective, slim)) {
    objective.hard.push_back(limit);
    figures.push_back(limit.resource.name + " " +
                      format_amount(limit.limit, limit.resource, objective.device));
  }
  if (!figures.empty())
    say(
        fmt::format("To keep the network in proportion, the search also assumes at most: {}. A limit of your "
                    "own replaces each.",
                    fmt::join(figures, "; ")));
}

std::unique_ptr<SearchSpace> SearchOptions::space(const Task& task, const Objective& objective,
                                                  const std::vector<int>& resolutions) const {
  const bool paper = !preset.empty();
  if (task.text ? blocks : nodes)
    fail<InputError>("--blocks is for the cells space, and --nodes for the recurrent one");
  if (task.text) {
    const auto [fewest, most] = nodes.value_or(std::pair(2, paper ? 24 : 12));
    const int hidden = size.hidden_units(paper ? 1000 : 0);
    return std::make_unique<RecurrentSpace>(RecurrentSpaceSettings{
        fewest, most, hidden > 0 ? std::vector{hidden} : hidden_sizes(task, objective, fewest), paper});
  }
  if (is_compact()) {
    size.require_none("the compact space");
    if (blocks) fail<InputError>("--blocks is for the cells space");
    return std::make_unique<CompactSpace>(compact_space_around(objective, task, resolutions));
  }
  const auto [fewest, most] = blocks.value_or(std::pair(1, 7));
  const CellSize cells = size.cells(paper ? CellSize{6, 36} : CellSize{1, 16});
  return std::make_unique<CellSpace>(CellSpaceSettings{fewest, most, usual_proxy(cells), cells});
}

void SearchOptions::add_preferences(Objective& objective, const SearchSpace& space, const Task& task,
                                    int examples) const {
  if (preferences.empty() && space.has_sizes() && !task.text)
    objective.soft.push_back(capacity_for(examples, 0.025 * accuracy_weight));
  for (const auto& [resource, weight] : preferences) {
    std::vector<double> used(15);
    for (int i = 0; double& amount : used)
      amount = resource.used(
          cost(space.build(space.uniform(Random(i++)), task, Purpose::inference), objective.device));
    const auto limit =
        std::ranges::find(objective.hard, resource.name, [](const Limit& l) { return l.resource.name; });
    objective.soft.push_back(
        less_of(resource, weight, limit != objective.hard.end() ? limit->limit : median(used)));
  }
}

SearchSettings SearchOptions::settings(const SearchSpace& space, const Task& task, int examples) const {
  SearchSettings result = preset == "paper-cnn"   ? paper_cnn_search()
                          : preset == "paper-rnn" ? paper_rnn_search()
                          : task.text             ? short_text_search()
                          : space.has_sizes()     ? compact_search(task.input, examples)
                                                  : short_search(task.input, examples);
  result.strategy = strategy == "random"      ? StrategyKind::random
                    : strategy == "evolution" ? StrategyKind::evolution
                                              : StrategyKind::reinforce;
  if (entropy_weight) result.controller.entropy_weight = static_cast<float>(*entropy_weight);
  result.controller.mean_entropy = entropy == "mean";
  result.warm_up = warm_up.value_or(result.warm_up);
  if (result.warm_up > 0.9) fail<InputError>("--warm-up: at most 90%");
  return result;
}

}  // namespace snug
