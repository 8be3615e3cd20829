#include <algorithm>
#include <set>

#include <snug/nas/exploration.hpp>
#include <snug/nas/spaces/compact_space.hpp>

#include "problems.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

const Objective budget{host_device(), {{resources::macs(), 1e6}}};

/// More MACs and a 5x5 kernel in each stage are better, and squeeze-and-excitation is worse.
float made_up_score(const CompactSpace& space, const Architecture& architecture, const Graph& graph) {
  const std::vector<Stage> stages = space.network(architecture).stages;
  double score = 0.1 * std::log(static_cast<double>(count(graph).macs) / 1e6);
  for (const Stage& stage : stages)
    score += (stage.kernel == 5 && stage.block != BlockKind::dense ? 0.05 : 0) - (stage.excites ? 0.05 : 0);
  return static_cast<float>(score);
}

}  // namespace

TEST_CASE("the controller goes to the limit, and beats as many random samples" * doctest::skip(emulated())) {
  const CompactSpace space(compact_space_around(budget, {}, {32}));
  const auto best_by = [&](StrategyKind strategy) {
    std::set<Architecture> scored;
    const Scorer score = [&](const Architecture& architecture, const Graph& graph) {
      CHECK(scored.insert(architecture).second);
      return made_up_score(space, architecture, graph);
    };
    const Exploration found = explore({space, {}, budget}, score, {.samples = 2000, .strategy = strategy});
    for (const Candidate& candidate : found.candidates)
      CHECK(candidate.proxy_score.has_value() == (candidate.costs.macs <= 1'000'000));
    return found.ranked().at(0);
  };
  const Candidate learnt = best_by(StrategyKind::reinforce);
  CHECK(learnt.costs.macs > 900'000);
  CHECK(learnt.reward > best_by(StrategyKind::random).reward + 0.04);
}

TEST_CASE("the best plain networks give the controller its first policy" * doctest::skip(emulated())) {
  const CompactSpace space(compact_space_around(budget, {}, {32}));
  const Problem problem = problem_of(space, {}, budget);
  const Scorer score = [&](const Architecture&, const Graph& graph) {
    return static_cast<float>(count(graph).macs);
  };
  const std::vector<Architecture> examples = best_plain_architectures(problem, score);
  REQUIRE(examples.size() > 1);
  for (const Architecture& example : examples)
    CHECK((problem.costs(example).macs > 800'000 && problem.costs(example).macs <= 1'000'000));

  const auto plain_first_stages = [&](const std::vector<Architecture>& given) {
    return std::ranges::count_if(explore(problem, score, {.samples = 80, .examples = given}).candidates,
                                 [&](const Candidate& c) {
                                   const BlockKind block = space.network(c.architecture).stages[0].block;
                                   return block == BlockKind::separable || block == BlockKind::pooled;
                                 });
  };
  CHECK(plain_first_stages(examples) > 3 * plain_first_stages({}) / 2);
}

TEST_CASE("with a critic, few candidates are scored, and all of them fit" * doctest::skip(emulated())) {
  const CompactSpace space(compact_space_around(budget, {}, {32}));
  std::vector<float> scores;
  const Scorer score = [&](const Architecture& architecture, const Graph& graph) {
    CHECK(count(graph).macs <= 1'000'000);
    return scores.emplace_back(made_up_score(space, architecture, graph));
  };
  explore({space, {}, budget}, score, {.samples = 2000, .samples_per_score = 25});
  REQUIRE((scores.size() > 40 && scores.size() <= 80));
  CHECK(*std::max_element(scores.end() - 20, scores.end()) >
        *std::max_element(scores.begin(), scores.begin() + 20));
}

}  // namespace snug::test
