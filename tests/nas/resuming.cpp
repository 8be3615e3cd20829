#include <snug/nas/search.hpp>
#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nas/spaces/compact_space.hpp>

#include "problems.hpp"
#include "resuming.hpp"

namespace snug::test {

namespace {

/// Calls `check` with each result, which must be the same from any checkpoint.
void check_resuming_search(int one_in, SearchSettings settings,
                           const std::function<void(const SearchResult&)>& check) {
  const ImageSet set = patterns(200, 6, 1);
  settings.recipe.batch = 16;
  const CompactSpace compact({{6}, {4, 8}, {2, 1}, {{{4, 8}, {1}}, {{4, 8, 12}, {2, 1}}}, 2, 2});
  const CellSpace cells({.max_blocks = 2, .proxy = {1, 2}, .size = {1, 2}});
  const SearchSpace& space =
      settings.scoring == Scoring::forecast ? static_cast<const SearchSpace&>(compact) : cells;
  const Problem problem = problem_of(space, {set.shape, 3}, {paper_pi3b(), {{resources::parameters(), 900}}});
  for (const StrategyKind strategy : {StrategyKind::reinforce, StrategyKind::evolution}) {
    settings.strategy = strategy;
    check_resuming(one_in, [&](Checkpoints* checkpoints) {
      settings.checkpoints = checkpoints;
      const SearchResult result = search(problem, hold_out_validation(set), settings);
      std::string text = to_safetensors({result.shared_weights}) + std::to_string(result.random_proxy_score);
      for (const auto* group : {&result.candidates, &result.finalists, &result.pareto_front}) {
        for (const Candidate& c : *group)
          text += space.describe(c.architecture) + std::to_string(c.reward) +
                  std::to_string(c.trial_score.value_or(0)) + std::to_string(c.costs.macs);
      }
      check(result);
      return text;
    });
  }
}

}  // namespace

TEST_CASE("a search by forecast goes on from any checkpoint to the same result" * doctest::skip(emulated())) {
  SearchSettings settings = compact_search({6, 6, 1}, 200);
  settings.duration = {.steps = {1200}};
  check_resuming_search(347, settings, [](const SearchResult& result) {
    REQUIRE(result.finalists.at(1).trial_steps == 450);
    REQUIRE(result.finalists.at(2).trial_steps == 150);
  });
}

TEST_CASE("a resumed search ranks for the time that it began with" * doctest::skip(emulated())) {
  const ImageSet set = patterns(200, 6, 1);
  const CompactSpace space({{6}, {4, 8}, {2, 1}, {{{4, 8}, {2, 1}}}, 1, 2});
  SearchSettings settings = compact_search(set.shape, set.size());
  settings.duration = {.steps = {1}};
  Stopwatch clock;
  std::string saved;
  Checkpoints saving(
      clock, [&] { return saved.empty(); }, [&](const TensorFile& file) { saved = to_safetensors(file); });
  const auto score_with = [&](double seconds_left, Checkpoints& checkpoints) {
    settings.training = {.seconds = seconds_left};
    settings.checkpoints = &checkpoints;
    return search({space, {set.shape, 3}, {host_device()}}, hold_out_validation(set), settings)
        .finalists.at(0)
        .proxy_score;
  };
  const std::optional<float> first = score_with(10, saving);
  Checkpoints resuming(clock, [] { return false; }, {});
  resuming.restore(saved);
  CHECK(score_with(1, resuming) == first);
}

TEST_CASE("a search with shared weights goes on from any checkpoint too" * doctest::skip(emulated())) {
  SearchSettings settings = short_search({6, 6, 1}, 200);
  settings.duration = {.steps = {60}};
  check_resuming_search(23, settings,
                        [](const SearchResult& result) { REQUIRE(!result.shared_weights.empty()); });
}

}  // namespace snug::test
