#include <snug/nas/search.hpp>
#include <snug/nas/spaces/compact_space.hpp>

#include "resuming.hpp"

namespace snug::test {

TEST_CASE("a search goes on from any checkpoint to the same result, with each strategy" *
          doctest::skip(emulated())) {
  const ImageSet set = patterns(200, 6, 1);
  const CompactSpace space({{6}, {4, 8}, {2}, {{{4, 8}, {1}}, {{4, 8, 12}, {2}}}, 2, 2});
  const Problem problem{space, {set.shape, 3}, {paper_pi3b(), {{resources::parameters(), 900}}}};
  SearchSettings settings = compact_search(set.shape, set.size());
  settings.recipe.batch = 16;
  settings.duration = {.steps = {100}};
  settings.trials = 4;
  settings.trial_share = 0.4;
  for (const StrategyKind strategy : {StrategyKind::reinforce, StrategyKind::evolution}) {
    settings.strategy = strategy;
    check_resuming(53, [&](Checkpoints* checkpoints) {
      settings.checkpoints = checkpoints;
      const SearchResult result = search(problem, hold_out_validation(set), settings);
      std::string text = to_safetensors({result.shared_weights}) + std::to_string(result.random_proxy_score);
      for (const auto* group : {&result.candidates, &result.finalists, &result.pareto_front}) {
        for (const Candidate& c : *group)
          text += space.describe(c.architecture) + std::to_string(c.reward) +
                  std::to_string(c.trial_score.value_or(0)) + std::to_string(c.costs.macs);
      }
      REQUIRE(result.finalists[1].trial_steps == 120);
      REQUIRE(result.finalists[2].trial_steps == 40);
      return text;
    });
  }
}

}  // namespace snug::test
