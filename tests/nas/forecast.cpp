// The search by forecast: the law, what trials do to it, and the race.
#include <algorithm>

#include <snug/nas/forecast/coefficients.hpp>
#include <snug/nas/forecast/features.hpp>
#include <snug/nas/forecast/forecast.hpp>
#include <snug/nas/forecast/race.hpp>
#include <snug/nas/forecast/step_weights.hpp>
#include <snug/nas/spaces/compact_description.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nn/evaluation.hpp>
#include <snug/nn/trainer.hpp>

#include "problems.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

Graph network(const std::string& description) {
  return build_compact(parse_compact_network(description), {});
}

const char* const small = "32 px, stem 16/2, 2 separable 3x3 of 32/2, 2 separable 3x3 of 64/2, swish";
const char* const large =
    "32 px, stem 32, 3 separable 3x3 of 64/2, 4 separable 3x3 of 128/2, 2 separable 3x3 of 192/2, swish";

}  // namespace

TEST_CASE("there is a coefficient for each feature") {
  CHECK(accuracy_features(network(small), false).size() == coefficients::accuracy.size());
  CHECK(step_features(network(small), 32).size() == coefficients::step.size());
}

TEST_CASE("at equal time, a small network is forecast to win a short run and a large one a long run") {
  const auto log_odds = [](const char* description, double work) {
    const Graph graph = network(description);
    return forecast_log_odds(graph, {45'000, 128 * work / step_cost(graph, 128)});
  };
  const double step = step_cost(network(large), 128);
  CHECK(step > 3 * step_cost(network(small), 128));
  CHECK(log_odds(small, 100 * step) < log_odds(large, 100 * step));
  CHECK(log_odds(large, 30'000 * step) < log_odds(small, 30'000 * step));
  CHECK(log_odds(small, 30'000 * step) < log_odds(small, 100 * step));
}

TEST_CASE("trials set the level of the forecast, and part its ties as far as their scores can be trusted") {
  const auto after_trials = [](int validation_pictures) {
    const ImageSet set = patterns(validation_pictures, 2, 1);
    const SearchSettings settings = compact_search(set.shape, set.size());
    const TrainingData data{Subset::whole(set), Subset::whole(set)};
    const auto forecaster = picture_forecaster(data, settings.recipe);
    Outlook outlook(*forecaster, settings, 0, network(small));
    Prospect better{network(small), Trial{200, 0.94F}}, worse{network(small), Trial{200, 0.9F}};
    const float before = outlook.score(better);
    CHECK(outlook.score(worse) == before);
    outlook.learn(std::array{&better, &worse});
    CHECK(outlook.score(worse) > before);  // this data is far easier than usual
    return worse.handicap - better.handicap;
  };
  CHECK(after_trials(30) > 0);
  CHECK(after_trials(5000) > 5 * after_trials(30));
}

TEST_CASE("a race halves its finalists, and starts fewer rather than shorten their trials") {
  const auto rungs = [](int available, int steps) {
    std::vector<int> numbers;
    for (const auto [finalists, own] : plan_rungs(available, steps, 150))
      numbers.insert(numbers.end(), {finalists, own});
    return numbers;
  };
  CHECK(rungs(5, 9000) == std::vector{5, 600, 3, 1000, 2, 1500});
  CHECK(rungs(16, 1200) == std::vector{4, 150, 2, 300});
  CHECK(rungs(16, 299).empty());
  CHECK(rungs(1, 9000).empty());
}

TEST_CASE("a trial overturns a forecast that the data belies, and the winner keeps its weights" *
          doctest::skip(emulated())) {
  // Stripes of one pixel are gone at half of the resolution.
  ImageSet set = patterns(1500, 8, 1);
  set.smaller.push_back(resized(set, {{4, 4, 1}}));
  const TrainingData data = hold_out_validation(set);
  const CompactSpace space({{4, 8}, {8}, {1}, {{{8}, {2}}}, 1, 1});
  // A strong preference for fewer MACs makes the blurred pictures the favourite.
  Problem problem = problem_of(space, {set.shape, 3}, {host_device()});
  problem.objective.soft.push_back(less_of(resources::macs(), 0.25, 8000));
  SearchSettings settings = compact_search(set.shape, set.size());
  settings.training = {.steps = {800}};

  settings.duration = {.steps = {1}};
  const SearchResult untried = search(problem, data, settings);
  REQUIRE(space.network(untried.finalists.at(0).architecture).resolution == 4);
  CHECK(untried.shared_weights.empty());

  settings.duration = {.steps = {1200}};
  const SearchResult tried = search(problem, data, settings);
  const Candidate& winner = tried.finalists.at(0);
  CHECK(space.network(winner.architecture).resolution == 8);
  CHECK(winner.proxy_score > tried.first_guess_score);
  CHECK(tried.pareto_front.at(0).proxy_score == winner.proxy_score);

  const Graph graph = space.build(winner.architecture, problem.task, Purpose::inference);
  CHECK(tried.shared_weights.size() == graph.parameters().size());
  TrainingSettings training{settings.recipe, {.steps = {1}}};
  training.recipe.schedule.peak = 1e-6;
  CHECK(train(graph, data, training).validation < 0.8);
  training.first_weights = tried.shared_weights;
  CHECK(train(graph, data, training).validation > 0.95);
}

}  // namespace snug::test
