#include <algorithm>
#include <set>

#include <snug/nas/search.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nas/spaces/recurrent_space.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/models/recurrent.hpp>

#include "problems.hpp"
#include "support.hpp"

namespace snug::test {

TEST_CASE("the ENAS cell costs what Cassimon et al. say, once its input's matrices are left out") {
  const Costs costs = cost(cell_alone(highway_model(enas_highway_cell(), 1000, 10'000)), paper_pi3b());
  CHECK(costs.weight_bytes == 104'000'000);
  CHECK(costs.latency_ms.value_or(0) - 2 * 15.854 == doctest::Approx(382.97).epsilon(2e-5));
}

TEST_CASE("the recurrent space samples its node count and hidden size, and its files round-trip") {
  const RecurrentSpace space({2, 5, {8, 16}});
  std::set<std::pair<int, int>> seen;
  for (int seed = 0; seed < 80; ++seed) {
    const Architecture architecture = space.uniform(Random(seed));
    const Json file = architecture_to_json(space, architecture);
    const auto saved = space_from_json(file);
    CHECK(saved->build(choices_from_json(*saved, file["choices"]), Task::words(9), Purpose::inference) ==
          space.build(architecture, Task::words(9), Purpose::inference));
    seen.emplace(space.cell(architecture).size(), space.hidden(architecture));
  }
  CHECK(seen.size() == 8);
}

TEST_CASE("mean entropy is the summed one over the decisions that were made") {
  const RecurrentSpace space({4, 4, {8}});
  const auto entropy = [&](bool mean) {
    return Controller(space, {.mean_entropy = mean}, Random(1))
        .score(space.uniform(Random(2)))
        .entropy.value()
        .item();
  };
  CHECK(entropy(false) == doctest::Approx(8 * entropy(true)));
}

TEST_CASE("text is rewarded by equation 6, or relative to its update; an explosion gets the least" *
          doctest::skip(emulated())) {
  const Corpus corpus = counting_corpus();
  const RecurrentSpace space({2, 8, {6, 8}});
  const Problem problem =
      problem_of(space, Task::words(12), {paper_pi3b(), {{resources::parameters(), 900}}});
  for (SearchSettings settings : {paper_rnn_search(), short_text_search()}) {
    settings.duration.steps = {60};
    settings.episodes_per_epoch = 0;
    settings.recipe.schedule.peak *= settings.reward_scale ? 25 : 5;  // enough for some to explode
    const SearchResult result = search(problem, std::cref(corpus), settings);
    CHECK(result.finalists.at(0).costs.parameters <= 900);
    for (const Candidate& c : result.candidates) {
      const double score = c.proxy_score.value_or(0);
      if (!c.proxy_score) {
        CHECK((c.reward == 0 && c.fits == c.exploded));
      } else if (settings.reward_scale) {
        CHECK(c.reward == doctest::Approx(80 / (score * score)));
      } else {
        CHECK(c.reward - c.lead == doctest::Approx(1).epsilon(0.1));
      }
    }
    if (settings.reward_scale)
      CHECK(result.exploded_steps + std::ranges::count(result.candidates, true, &Candidate::exploded) > 0);
  }
}

}  // namespace snug::test
