#include <algorithm>
#include <set>

#include <snug/nas/finalists.hpp>
#include <snug/nn/tasks/task_kind.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

constexpr int finalists = 16, random_baselines = 11, cheaper_candidates = 6;

/// The best of the latest rounds, since older rewards came from weaker weights. Random ones fill any
/// gap.
std::set<Architecture> pick_finalists(const std::vector<Candidate>& candidates, const Problem& problem,
                                      const Architecture& known, const Random& random) {
  std::set<Architecture> picked;
  std::vector<const Candidate*> ranked;
  for (const Candidate& candidate : candidates) {
    if (candidate.proxy_score) ranked.push_back(&candidate);
  }
  const int last_round = candidates.back().round;
  std::ranges::stable_sort(
      ranked, {}, [&](const Candidate* c) { return std::pair((last_round - c->round) / 3, -c->lead); });
  for (auto next = ranked.begin(); next != ranked.end() && picked.size() < finalists; ++next)
    picked.insert((*next)->architecture);
  const double of_best = ranked.empty() ? 0 : ranked[0]->costs.latency_ms.value_or(0);
  for (const double share : {0.85, 0.7, 0.55, 0.4}) {
    const auto quick = std::ranges::find_if(
        ranked, [&](const Candidate* c) { return c->costs.latency_ms < share * of_best; });
    if (problem.objective.latency_limit() && quick != ranked.end()) picked.insert((*quick)->architecture);
  }
  for (auto gap = std::ssize(picked); gap < finalists; ++gap) {
    picked.insert(sample_fitting(problem, known, random.fork("finalist").fork(gap)));
  }
  return picked;
}

/// Candidates all fill the budget, so some that are cut to a part of it show what less would cost.
std::set<Architecture> cheaper_than(const Architecture& architecture, const Problem& problem) {
  std::set<Architecture> cheaper;
  Problem tighter = problem;
  for (int i = 0; problem.space.has_sizes() && i < cheaper_candidates; ++i) {
    for (Limit& limit : tighter.objective.hard) limit.limit *= 0.75;
    cheaper.insert(fill_budget(tighter, architecture));
  }
  return cheaper;
}

}  // namespace

int finalist_scores() { return 2 * finalists + random_baselines + cheaper_candidates; }

void choose_finalists(SearchResult& result, const Problem& problem, const Architecture& known,
                      const Random& random, const Assess& to_choose, const Assess& to_report,
                      std::optional<double> reward_scale) {
  const std::set<Architecture> picked = pick_finalists(result.candidates, problem, known, random);
  std::vector<Candidate> scored = to_choose({picked.begin(), picked.end()});
  std::set<Architecture> cheaper =
      cheaper_than(std::ranges::max(scored, {}, &Candidate::reward).architecture, problem);
  std::erase_if(cheaper, [&](const Architecture& architecture) { return picked.contains(architecture); });
  std::ranges::move(to_choose({cheaper.begin(), cheaper.end()}), std::back_inserter(scored));
  // These were scored as two groups, and a relative reward holds only within one.
  if (metric_of(problem.task).reward_is_relative) hand_out_rewards(scored, problem, reward_scale);
  std::erase_if(scored, [](const Candidate& finalist) { return finalist.exploded; });
  std::ranges::stable_sort(scored, std::greater(), &Candidate::reward);
  std::vector<Architecture> ranked;
  ranked.reserve(scored.size() + 1);
  for (const Candidate& finalist : scored) ranked.push_back(finalist.architecture);
  if (problem.objective.latency_limit()) ranked.push_back(problem.least(resources::latency()));
  std::vector<Candidate> rescored = to_report(ranked);
  std::erase_if(rescored, [](const Candidate& finalist) { return !finalist.proxy_score; });
  if (rescored.empty()) fail<std::runtime_error>("every finalist's state exploded; try a lower rate");
  result.pareto_front = pareto_front(rescored, problem);

  std::vector<Architecture> drawn(random_baselines);
  for (int i = 0; Architecture & architecture : drawn)
    architecture = sample_fitting(problem, known, random.fork("baseline").fork(i++));
  std::vector<double> scores;
  for (const Candidate& baseline : to_report(drawn)) {
    if (baseline.proxy_score) scores.push_back(*baseline.proxy_score);
  }
  if (!scores.empty()) result.random_proxy_score = static_cast<float>(median(scores));
  result.finalists = std::move(rescored);  // last, since a checkpoint takes it to mean that all this is done
}

}  // namespace snug
