#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/nas/assumed_limits.hpp>
#include <snug/nas/fit/amounts.hpp>
#include <snug/nas/fit/search_policy.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

constexpr double paper_cache_weight = 1e-13;
constexpr double longest_warm_up = 0.9;  // the strategy needs the rest

/// What Cassimon et al. searched, and within which limits.
struct Experiment {
  const char* space;
  double latency_ms, ram_bytes;
  SearchSettings (*settings)();
};

Experiment experiment(Preset preset) {
  if (preset == Preset::paper_cnn)
    return {.space = "cells", .latency_ms = 1000, .ram_bytes = 5e6, .settings = paper_cnn_search};
  return {.space = "recurrent", .latency_ms = 330, .ram_bytes = 500e6, .settings = paper_rnn_search};
}

/// The space that the options or their preset name, or null.
const SpaceKind* named_space(const SearchOptions& options) {
  const std::string name = options.preset ? experiment(*options.preset).space : options.space;
  if (options.preset && !options.space.empty() && options.space != name)
    fail<InputError>("--preset ", preset_names[static_cast<int>(*options.preset)],
                     " does not search --space ", options.space);
  if (name.empty()) return nullptr;
  const SpaceKind* space = find_space(name);
  if (!space) fail<InputError>("there is no search space '", name, "'; expected ", space_list());
  return space;
}

/// The median use of `resource` over a few uniform samples.
double typical_use(const Resource& resource, const SearchSpace& space, const Task& task,
                   const Device& device) {
  constexpr int samples = 15;
  std::vector<double> used(samples);
  for (int i = 0; double& amount : used) {
    const Graph graph = space.build(space.uniform(Random(i++)), task, Purpose::inference);
    amount = resource.measure ? resource.measure(graph) : resource.used(cost(graph, device));
  }
  return median(used);
}

}  // namespace

const TaskKind& requested_task(const SearchOptions& options, const DataSource& data) {
  const SpaceKind* space = named_space(options);
  return space ? *space->task : kind_of(data);
}

const SpaceKind& requested_space(const SearchOptions& options, const TaskKind& task) {
  if (const SpaceKind* space = named_space(options)) return *space;
  for (const SpaceKind& space : space_kinds()) {
    if (space.task == &task && space.is_default_for && space.is_default_for(options.shape)) return space;
  }
  fail<InputError>("no search space is the default for ", task.traits().model_noun, "; name one");
}

Objective objective_for(const FitSettings& settings, const TaskKind& task,
                        const std::vector<std::string>& labels, bool will_train, const Observer& observer) {
  const SearchOptions& options = settings.search;
  const TaskTraits& traits = task.traits();
  Budget budget = settings.budget;
  if (options.no_limits && budget.has_limit()) fail<InputError>("--no-limits cannot go with a limit");
  const bool has_preset_limits = options.preset && !options.no_limits;
  if (options.preset) {
    if (budget.device.empty()) budget.device = "pi3b-paper";
    if (has_preset_limits) {
      budget.latency = budget.latency.value_or(experiment(*options.preset).latency_ms);
      budget.ram = budget.ram.value_or(experiment(*options.preset).ram_bytes);
    }
  } else if (!budget.has_limit() && (will_train || requested_space(options, task).needs_budget)) {
    budget.parameters = traits.default_parameters;
    budget.macs = traits.default_macs;
  }
  if (budget.runtime == ExportRuntime::tflite_micro && !traits.has_tflite)
    fail<InputError>("--runtime tflite-micro: ", traits.model_noun,
                     " has no TFLite export; choose --runtime c");
  budget.needs_latency = std::ranges::any_of(
      options.preferences, [](const Preference& p) { return p.resource.unit == Unit::milliseconds; });

  Objective objective = budget.objective(labels, observer);
  objective.chebyshev = options.chebyshev;
  objective.soft = {performance(options.accuracy_weight),
                    cache_room(options.cache_weight.value_or(has_preset_limits ? paper_cache_weight : 0),
                               objective.device)};
  return objective;
}

std::vector<Limit> limits_to_assume(const Budget& budget, const SpaceKind& space, const SpaceRequest& request,
                                    const Observer& observer) {
  if (request.as_in_paper) return {};
  if (budget.implies_microcontroller() && !budget.runtime)
    observer.note(
        "These limits are a microcontroller's, so the costs are those of the generated C on an rt1060. "
        "--device and --runtime choose otherwise.");
  const std::optional<Graph> slim = space.slim_network ? space.slim_network(request) : std::nullopt;
  if (!slim) return {};

  std::vector<Limit> assumed = assumed_limits(request.objective, *slim);
  std::vector<std::string> figures;
  figures.reserve(assumed.size());
  for (const Limit& limit : assumed)
    figures.push_back(limit.resource.name + " " +
                      format_amount(limit.limit, limit.resource, request.objective.device));
  if (!figures.empty())
    observer.note(
        fmt::format("To keep the network in proportion, the search also assumes at most: {}. A limit of your "
                    "own replaces each.",
                    fmt::join(figures, "; ")));
  return assumed;
}

void add_preferences(Objective& objective, const SearchOptions& options, const SearchSpace& space,
                     const Task& task) {
  for (const auto& [resource, weight] : options.preferences) {
    const auto limit =
        std::ranges::find(objective.hard, resource.name, [](const Limit& l) { return l.resource.name; });
    const double scale =
        limit != objective.hard.end() ? limit->limit : typical_use(resource, space, task, objective.device);
    objective.soft.push_back(less_of(resource, weight, scale));
  }
}

SearchSettings settings_for(const SearchOptions& options, const SearchSpace& space, const Task& task,
                            int examples) {
  const SpaceKind& kind = kind_of(space);
  SearchSettings settings = options.preset         ? experiment(*options.preset).settings()
                            : kind.search_settings ? kind.search_settings(task, examples)
                            : space.has_sizes()    ? compact_search(task.input, examples)
                                                   : short_search(task.input, examples);
  settings.strategy = options.strategy;
  if (options.entropy_weight)
    settings.controller.entropy_weight = static_cast<float>(*options.entropy_weight);
  settings.controller.mean_entropy = options.mean_entropy;
  settings.warm_up = options.warm_up.value_or(settings.warm_up);
  if (settings.warm_up > longest_warm_up) fail<InputError>("--warm-up: at most ", 100 * longest_warm_up, "%");
  return settings;
}

}  // namespace snug
