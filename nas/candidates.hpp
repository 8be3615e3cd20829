// What a search knows about the architectures that it has scored, and how it compares them.
#pragma once

#include <span>

#include <snug/nas/feasibility.hpp>

namespace snug {

struct Candidate {
  Architecture architecture;
  int round = 0;
  Costs costs;
  bool fits = false, exploded = false;
  std::optional<float>
      proxy_score;  // with the supernet's weights, or forecast; none if it does not fit or exploded
  std::optional<float> trial_score;  // a finalist's validation score after a short training of its own
  std::optional<int> trial_steps;
  float reward = 0;
  float lead = 0;  // over the median reward of those that were scored with it, on the same examples

  void keep(const State& state);
};

/// Rewards a group that was scored on the same examples, by its proxy scores and the task's `Metric::reward`,
/// which gets `reward_scale`.
///
/// A candidate without a score, which broke a limit or exploded, gets zero. Where rewards are negative zero
/// would be a prize, so it then gets twice the lowest of the group's rewards and `earlier_reward`. That is a
/// recent scored candidate's, for a group in which none has a score.
void hand_out_rewards(std::span<Candidate> group, const Problem& problem, std::optional<double> reward_scale,
                      float earlier_reward = 0);

/// The costs that the objective limits or prefers less of; without any, MACs and parameters.
std::vector<Resource> costs_that_count(const Objective& objective);

/// Those that no other beats or equals in its proxy score and in each of those costs, best score first.
std::vector<Candidate> pareto_front(std::vector<Candidate> group, const Problem& problem);

}  // namespace snug
