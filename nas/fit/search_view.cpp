#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/search_view.hpp>

namespace snug {
namespace {

std::string describe_turn(const Task& task, std::span<const Candidate> candidates) {
  const auto fitting = static_cast<double>(std::ranges::count(candidates, true, &Candidate::fits));
  std::string line = fmt::format("{:3.0f}% of {} samples fit",
                                 100 * fitting / static_cast<double>(candidates.size()), candidates.size());
  if (const auto exploded = std::ranges::count(candidates, true, &Candidate::exploded))
    line += fmt::format(", {} exploded", exploded);
  BestScore best(task);
  for (const Candidate& candidate : candidates) best.add(candidate.proxy_score);
  return line + best.text("best proxy score");
}

}  // namespace

std::string format_proxy(const Task& task, double score) {
  return task.text ? fmt::format("perplexity {:.1f}", score) : format_score(task, score);
}

SearchResult search_in_view(const Problem& problem, const Dataset& data, const SearchSettings& settings) {
  std::optional<Progress> progress(std::in_place, "searching", "steps", settings.duration.seconds);
  BestScore best_proxy(problem.task), best_trial(problem.task);
  bool trying = false;
  const auto on_progress = [&](const Position& at, int steps) {
    progress->update(at.fraction(), steps, best_proxy.text("best proxy"));
  };
  const auto on_round = [&](int round, float loss, std::span<const Candidate> candidates) {
    for (const Candidate& candidate : candidates) best_proxy.add(candidate.proxy_score);
    say(fmt::format("round {:3}  loss {}  {}", round + 1,
                    std::isnan(loss) ? "    -" : fmt::format("{:.3f}", loss),
                    candidates.empty() ? "warming up" : describe_turn(problem.task, candidates)));
  };
  const auto on_trial_step = [&](double fraction, int steps) {
    if (!std::exchange(trying, true)) progress.emplace("finalists", "steps");
    progress->update(fraction, steps, best_trial.text("best"));
  };
  const auto on_trial = [&](const Candidate& finalist) {
    best_trial.add(finalist.trial_score);
    say(fmt::format("{} steps of training give {}: {}", with_commas(finalist.trial_steps.value_or(0)),
                    format_score(problem.task, finalist.trial_score.value_or(NAN)),
                    problem.space.describe(finalist.architecture)));
  };
  return search(problem, data, settings, {on_progress, on_round, on_trial_step, on_trial, warn});
}

Json candidate_to_json(const SearchSpace& space, const Candidate& candidate) {
  Json line{{"round", candidate.round + 1}, {"fits", candidate.fits}, {"reward", candidate.reward}};
  if (candidate.proxy_score) line["proxy_score"] = *candidate.proxy_score;
  if (candidate.trial_score) line["trial_score"] = *candidate.trial_score;
  if (candidate.exploded) line["exploded"] = true;
  line.update(costs_to_json(candidate.costs));
  line["genotype"] = space.describe(candidate.architecture);
  return line;
}

void describe_search(Summary& summary, const Problem& problem, const SearchResult& result) {
  summary.json.update({{"random_proxy_score", result.random_proxy_score},
                       {"candidates", result.candidates.size()},
                       {"pareto_front", Json::array()}});
  for (const char* label = "Pareto front"; const Candidate& candidate : result.pareto_front) {
    summary.json["pareto_front"].push_back(candidate_to_json(problem.space, candidate));
    std::string text = "proxy score " + format_proxy(problem.task, candidate.proxy_score.value_or(0));
    for (const Resource& resource : costs_that_count(problem.objective))
      if (resource.name != resources::trainable_macs().name)
        text += fmt::format(", {} {}", resource.name,
                            format_amount(resource.used(candidate.costs), resource.unit));
    summary.row(std::exchange(label, ""), text);
  }
  if (!problem.task.text) return;
  const auto exploded = std::ranges::count(result.candidates, true, &Candidate::exploded);
  summary.json.update({{"exploded", exploded}, {"exploded_steps", result.exploded_steps}});
  summary.row("exploded", fmt::format("{} of {} samples, and {} training steps, which were left out",
                                      exploded, result.candidates.size(), result.exploded_steps));
}

}  // namespace snug
