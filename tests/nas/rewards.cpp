// What a search rewards, on which examples, and whom it then picks.
#include <algorithm>

#include <snug/nas/evolution.hpp>
#include <snug/nas/finalists.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/trainer.hpp>

#include "problems.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

/// One convolution, which sees the way that stripes run only with a kernel of 3 on an input that is not
/// blurred. Each is one option in four, so 15 networks in 16 are blind.
class MostlyBlindSpace final : public SearchSpace {
 public:
  explicit MostlyBlindSpace(Decision::Size widths = Decision::Size::unordered) {
    declare({"width", "width", numbered(4, 40), {}, -1, 0, widths});
    declare({"kernel", "kernel", {"1", "1 again", "1 once more", "3"}});
    declare({"input", "input", {"blurred", "blurred again", "blurred once more", "sharp"}});
  }

  Graph build(const Architecture& architecture, const Task& task, Purpose /*purpose*/) const override {
    const int width = 4 + architecture.choices[0];
    const bool looks_around = architecture.choices[1] == 3, sharp = architecture.choices[2] == 3;
    GraphBuilder net;
    int x = net.input(task.input);
    if (!sharp) x = net.average_pool(x, Window::square(2, 2));
    const std::string name = std::string(sharp ? "sharp" : "blurred") + (looks_around ? "3" : "1");
    x = net.relu(net.normalised(x, name, width, Window::square(looks_around ? 3 : 1)));
    net.graph.add_output(net.linear(net.global_average(x), name + ".classifier", task.classes));
    return net.graph;
  }

  std::vector<Graph> envelope(const Task& task) const override {
    std::vector<Graph> widest;
    for (const int kernel : {0, 3}) {
      for (const int input : {0, 3}) widest.push_back(build({{36, kernel, input}}, task, Purpose::proxy));
    }
    return widest;
  }
};

SearchSettings settings_of(std::vector<int> round_steps) {
  return {.recipe = {.batch = 12, .schedule = {.peak = 0.2}}, .duration = {.steps = std::move(round_steps)}};
}

Candidate candidate(std::int64_t weight_bytes, std::optional<float> score) {
  Candidate made{.fits = score.has_value(), .proxy_score = score};
  made.costs.weight_bytes = weight_bytes;
  return made;
}

}  // namespace

TEST_CASE("breaking a limit is worse than fitting, also where rewards are negative") {
  const MostlyBlindSpace space;
  const Device device{"no caches", {0, 0, 0}};
  const Problem problem =
      problem_of(space, {}, {device, {}, {performance(1), cache_room(6e-3 / 11, device)}});
  const auto rewards = [&](std::vector<Candidate> group, float earlier = 0) {
    hand_out_rewards(group, problem, {}, earlier);
    std::vector<int> in_tenths;
    in_tenths.reserve(group.size());
    for (const Candidate& each : group) in_tenths.push_back(static_cast<int>(std::lround(10 * each.reward)));
    return in_tenths;
  };
  CHECK(rewards({candidate(100, 0.5F), candidate(9000, {})}) == std::vector{4, 0});
  CHECK(rewards({candidate(1000, 0.5F), candidate(2000, 0.5F), candidate(9000, {})}) ==
        std::vector{-5, -15, -30});
  CHECK(rewards({candidate(9000, {})}, -1.5F) == std::vector{-30});
}

TEST_CASE("a search never rewards what breaks a limit above what fits" * doctest::skip(emulated())) {
  const ImageSet set = patterns(60, 4, 1);
  const MostlyBlindSpace space;
  const Problem problem = problem_of(space, {set.shape, 3},
                                     {host_device(),
                                      {{resources::parameters(), 40}},
                                      {performance(1), less_of(resources::parameters(), 1, 5)}});
  const SearchResult result = search(problem, hold_out_validation(set), settings_of({2, 60}));
  const auto first_fit = std::ranges::find(result.candidates, true, &Candidate::fits);
  REQUIRE(std::count_if(first_fit, result.candidates.end(), [](const Candidate& c) { return !c.fits; }) > 10);
  float latest = 0;
  for (const Candidate& each : std::span(first_fit, result.candidates.end())) {
    if (each.fits) latest = each.reward;
    CHECK((each.fits ? each.reward < 0 : each.reward < latest));
  }
}

TEST_CASE("evolution breeds from what was scored, a reward of zero included") {
  const MostlyBlindSpace space;
  const auto children_near = [&](const Episode& parent) {
    Evolution evolution(space);
    evolution.learn(std::vector(20, parent));
    int near = 0;
    for (int seed = 0; seed < 100; ++seed) near += evolution.sample(Random(seed)).choices[0] == 7 ? 1 : 0;
    return near;
  };
  CHECK(children_near({{{7, 0, 0}}, 0, true}) > 25);
  CHECK(children_near({{{7, 0, 0}}, -3, false}) < 12);
}

TEST_CASE("the cheap end of the front is cut from the best finalist") {
  const MostlyBlindSpace space(Decision::Size::adds_capacity);
  const Problem problem =
      problem_of(space, {{4, 4, 1}, 3}, {host_device(), {{resources::parameters(), 500}}});
  const Assess assess = [&](const std::vector<Architecture>& architectures) {
    std::vector<Candidate> group;
    for (const Architecture& each : architectures) {
      const auto score = static_cast<float>(each.choices[0] + 100 * each.choices[1] + 1000 * each.choices[2]);
      group.push_back({each, 0, problem.costs(each), true, false, score});
    }
    hand_out_rewards(group, problem, {});
    return group;
  };
  SearchResult result{.candidates = assess({{{20, 0, 0}}, {{20, 3, 3}}})};
  choose_finalists(result, problem, {{0, 0, 0}}, Random(1), assess, assess);
  const auto of_best_kind = [](const Candidate& c) {
    return c.architecture.choices[1] == 3 && c.architecture.choices[2] == 3;
  };
  CHECK(std::ranges::count_if(result.pareto_front, of_best_kind) >= 6);
}

TEST_CASE("a resource of one's own in milliseconds is not latency" * doctest::skip(emulated())) {
  const ImageSet set = patterns(60, 4, 1);
  const MostlyBlindSpace space;
  Problem problem = problem_of(space, {set.shape, 3}, {host_device()});
  problem.objective.hard.push_back(
      {resources::own("boot time", Unit::milliseconds, [](const Graph& graph) { return graph.size(); }), 99});
  CHECK(problem.objective.latency_limit() == nullptr);
  CHECK(!search(problem, hold_out_validation(set), settings_of({1, 1})).finalists.empty());
  problem.objective.hard.push_back({resources::latency(), 5});
  CHECK(problem.objective.latency_limit() == &problem.objective.hard[1]);
}

TEST_CASE("a warm-up of any share leaves the strategy a turn" * doctest::skip(emulated())) {
  const ImageSet set = patterns(60, 4, 1);
  const MostlyBlindSpace space;
  const Problem problem = problem_of(space, {set.shape, 3}, {host_device()});
  for (SearchSettings settings : {settings_of({5}), settings_of({1, 1})}) {
    for (const double share : {0.999, 1.0}) {
      settings.warm_up = share;
      CHECK(search(problem, hold_out_validation(set), settings).candidates.size() == 10);
    }
    settings.warm_up = 1.5;
    CHECK_HAS(error_of([&] { search(problem, hold_out_validation(set), settings); }), "a share from 0 to 1");
  }
}

TEST_CASE("no picture counts both in a reward and in the finalists' figures" * doctest::skip(emulated())) {
  const ImageSet set = patterns(30, 4, 1);
  const MostlyBlindSpace space;
  const Problem problem = problem_of(space, {set.shape, 3}, {host_device()});
  const auto search_on = [&](const ImageSet& validation) {
    return search(problem, TrainingData{Subset::whole(set), Subset::whole(validation)}, settings_of({20, 2}));
  };
  const auto scores = [](const std::vector<Candidate>& group) {
    std::vector<std::optional<float>> all(group.size());
    std::ranges::transform(group, all.begin(), &Candidate::proxy_score);
    return all;
  };
  const SearchResult original = search_on(patterns(6, 4, 2));
  int only_in_figures = 0;
  for (int picture = 0; picture < 6; ++picture) {
    ImageSet relabelled = patterns(6, 4, 2);
    relabelled.labels[picture] = (relabelled.labels[picture] + 1) % 3;
    const SearchResult result = search_on(relabelled);
    if (scores(result.candidates) == scores(original.candidates) &&
        scores(result.finalists) != scores(original.finalists))
      ++only_in_figures;
  }
  CHECK(only_in_figures == 3);
}

TEST_CASE("a search finds a network that trains far better than a random one" * doctest::skip(emulated())) {
  const ImageSet set = patterns(300, 4, 1), test = patterns(90, 4, 2);
  const TrainingData data = hold_out_validation(set);
  const MostlyBlindSpace space;
  const Problem problem = problem_of(space, {set.shape, 3}, {host_device()});
  SearchSettings settings = settings_of({1500});
  settings.controller.learning_rate = 1e-2F;
  const auto accuracy_from_scratch = [&](const Architecture& architecture) {
    const Graph graph = space.build(architecture, problem.task, Purpose::inference);
    return evaluate(train(graph, data, {settings.recipe, {.steps = {60}}}).model, Subset::whole(test));
  };
  double by_chance = 0;
  for (int seed = 0; seed < 8; ++seed) by_chance += accuracy_from_scratch(space.uniform(Random(seed))) / 8;
  CHECK(by_chance < 0.6);

  for (const StrategyKind strategy : {StrategyKind::reinforce, StrategyKind::evolution}) {
    settings.strategy = strategy;
    const SearchResult result = search(problem, data, settings);
    CHECK(accuracy_from_scratch(result.finalists.at(0).architecture) > 0.9);
    CHECK(result.finalists[0].proxy_score > result.random_proxy_score + 0.3F);
    // One uniform sample in 16 can see, so this many shows that the strategy has learnt.
    CHECK(std::ranges::count_if(std::span(result.candidates).last(40),
                                [](const Candidate& c) { return c.proxy_score > 0.8F; }) >= 8);
  }
}

}  // namespace snug::test
