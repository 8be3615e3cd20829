#include <algorithm>

#include <snug/nas/candidates.hpp>
#include <snug/nn/tasks/task_kind.hpp>
#include <snug/nn/train/state.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {

void Candidate::keep(const State& state) {
  state("architecture", architecture);
  state("round", round);
  state("fits", fits);
  state("exploded", exploded);
  state("proxy_score", proxy_score);
  state("trial_score", trial_score);
  state("trial_steps", trial_steps);
  state("reward", reward);
  state("lead", lead);
  state("parameters", costs.parameters);
  state("stored_values", costs.stored_values);
  state("macs", costs.macs);
  state("weight_bytes", costs.weight_bytes);
  state("flash_bytes", costs.flash_bytes);
  state("peak_ram_bytes", costs.peak_ram_bytes);
  state("latency_ms", costs.latency_ms);
  state("instructions", costs.instructions);
  state.unless_empty("own", costs.own);
}

void hand_out_rewards(std::span<Candidate> group, const Problem& problem, std::optional<double> reward_scale,
                      float earlier_reward) {
  const auto median_of = [&](const auto& value) {
    std::vector<double> values;
    for (const Candidate& candidate : group) {
      if (candidate.proxy_score) values.push_back(value(candidate));
    }
    return values.empty() ? 0 : median(values);
  };
  const auto score_of = [&](const Candidate& candidate) { return double{candidate.proxy_score.value_or(0)}; };
  const Metric& metric = metric_of(problem.task);
  const double median_score = median_of(score_of);
  float lowest = std::min(0.0F, earlier_reward);
  for (Candidate& candidate : group) {
    if (!candidate.proxy_score) continue;
    const double merit = metric.reward(score_of(candidate), median_score, reward_scale);
    candidate.reward = static_cast<float>(problem.objective.reward(candidate.costs, merit));
    lowest = std::min(lowest, candidate.reward);
  }
  const auto typical = static_cast<float>(median_of([](const Candidate& c) { return c.reward; }));
  for (Candidate& candidate : group) {
    if (!candidate.proxy_score) candidate.reward = 2 * lowest;
    candidate.lead = candidate.reward - typical;
  }
}

std::vector<Resource> costs_that_count(const Objective& objective) {
  std::vector<Resource> all;
  const auto add = [&](const Resource& resource) {
    if (std::ranges::count(all, resource.name, &Resource::name) == 0) all.push_back(resource);
  };
  for (const Limit& limit : objective.hard) add(limit.resource);
  for (const SoftConstraint& soft : objective.soft) {
    if (soft.resource) add(*soft.resource);
  }
  return all.empty() ? std::vector{resources::macs(), resources::parameters()} : all;
}

std::vector<Candidate> pareto_front(std::vector<Candidate> group, const Problem& problem) {
  const std::vector<Resource> counted = costs_that_count(problem.objective);
  std::erase_if(group, [](const Candidate& candidate) { return !candidate.proxy_score; });
  const float best_first = metric_of(problem.task).higher_is_better ? -1 : 1;
  std::ranges::stable_sort(group, {}, [&](const Candidate& c) {
    return std::pair(c.proxy_score.value_or(0) * best_first, counted[0].used(c.costs));
  });
  std::vector<Candidate> front;
  for (const Candidate& candidate : group) {
    const auto costs_no_more = [&](const Candidate& better) {
      return std::ranges::all_of(
          counted, [&](const Resource& r) { return r.used(better.costs) <= r.used(candidate.costs); });
    };
    if (std::ranges::none_of(front, costs_no_more)) front.push_back(candidate);
  }
  return front;
}

}  // namespace snug
