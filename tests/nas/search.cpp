#include <set>

#include <snug/nas/search.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nn/graph/builder.hpp>

#include "problems.hpp"
#include "support.hpp"

namespace snug::test {

TEST_CASE("the cell space samples its block counts and concatenates the loose ends") {
  const CellSpace space({.min_blocks = 2, .max_blocks = 4});
  std::set<std::size_t> counts;
  for (int seed = 0; seed < 50; ++seed) {
    const Architecture architecture = space.uniform(Random(seed));
    const Genotype genotype = space.genotype(architecture);
    counts.insert(genotype.reduction.blocks.size());
    CHECK(std::ranges::count(architecture.choices, Architecture::not_made) ==
          4 * (8 - std::ssize(genotype.normal.blocks) - std::ssize(genotype.reduction.blocks)));
    const Json file = architecture_to_json(space, architecture);
    CHECK(choices_from_json(*space_from_json(file), file["choices"]) == architecture);
  }
  CHECK(counts == std::set<std::size_t>{2, 3, 4});
  const Edge from_0{}, from_2{CellOperation::relu, 2};
  CHECK(Cell{{{from_0, from_0}, {from_0, from_0}, {from_2, from_0}}}.loose_ends() == std::vector{3, 4});
}

TEST_CASE("a name means one shape in every candidate, so all can share one store") {
  const CellSpace space({});
  ParameterStore store(Random(1));
  std::size_t asked = 0;
  for (int seed = 0; seed < 60; ++seed)
    asked += store.values_for(space.build(space.uniform(Random(seed)), {}, Purpose::proxy)).size();
  CHECK(store.all().size() < asked / 2);
}

TEST_CASE("the paper's latency is its table, per 3,072 input elements") {
  GraphBuilder net;
  const int x = net.input({32, 32, 6});
  const int unit = net.normalised(net.depthwise(net.relu(x), "d", Window::square(5)), "p", 6);
  net.graph.add_output(net.add(unit, net.max_pool(x, Window::square(3))));
  const Costs costs = cost(net.graph, paper_pi3b());
  CHECK(costs.latency_ms.value_or(0) ==
        doctest::Approx(2 * (18.442 + 1265.742 + 112.166 + 292.378 + 25.688) / 1000));
  CHECK(costs.peak_ram_bytes == 4 * (150 + 36 + 24));
}

TEST_CASE("the reward is the product of the hard constraints times the sum of the soft ones") {
  const Device device{"made up", {300, 600, 0}};
  const Objective objective{device,
                            {{resources::latency(), 100, 0.1}, {resources::flash(), 1000}},
                            {performance(2), cache_room(1e-3, device)}};
  Costs costs;
  costs.latency_ms = 89;
  costs.flash_bytes = costs.weight_bytes = 600;
  CHECK(objective.reward(costs, 0.5) == doctest::Approx(2 * 0.5 + 1e-3 * (-300.0 / 3 + 300.0 / 2 + 300)));
  costs.latency_ms = 91;
  CHECK(objective.reward(costs, 0.5) == 0);
  costs.latency_ms = 89;
  costs.flash_bytes = 1001;
  CHECK(objective.reward(costs, 0.5) == 0);
}

TEST_CASE("the smallest reachable figure is reachable, and no sample is below it") {
  const CellSpace space({.min_blocks = 2, .max_blocks = 3, .size = {1, 8}});
  Problem problem = problem_of(space, {}, {paper_pi3b(), {{resources::parameters(), 10}}});
  double smallest = 0;
  try {
    find_fitting(problem);
  } catch (const NothingFits& error) {
    smallest = error.limits.at(0).smallest;
  }
  REQUIRE(smallest > 10);
  for (int seed = 0; seed < 100; ++seed)
    CHECK(problem.costs(space.uniform(Random(seed))).parameters >= smallest);
  problem.objective.hard[0].limit = smallest;
  const Architecture found = find_fitting(problem);
  CHECK(problem.costs(found).parameters == smallest);
  CHECK(problem.costs(sample_fitting(problem, found, Random(1))).parameters == smallest);
}

TEST_CASE("in a search the controller learns the limit, chance does not, and both winners fit" *
          doctest::skip(emulated())) {
  const ImageSet set = patterns(160, 4, 1);
  const CellSpace space({.max_blocks = 4, .proxy = {1, 2}, .size = {1, 8}});
  const Problem problem =
      problem_of(space, {set.shape, 3}, {host_device(), {{resources::parameters(), 9000}}});
  SearchSettings settings = short_search(set.shape, 20'000);
  settings.recipe.batch = 16;
  settings.duration.steps = {60};
  settings.episodes_per_epoch = 135;
  settings.controller.learning_rate = 1e-2F;

  for (const StrategyKind strategy : {StrategyKind::reinforce, StrategyKind::random}) {
    settings.strategy = strategy;
    std::vector<double> shares;
    const auto on_round = [&](int, float, std::span<const Candidate> candidates) {
      if (candidates.empty()) return;
      const auto fitting =
          std::ranges::count_if(candidates, [](const Candidate& c) { return c.costs.parameters <= 9000; });
      shares.push_back(static_cast<double>(fitting) / static_cast<double>(candidates.size()));
    };
    const SearchResult result = search(problem, hold_out_validation(set), settings, {{}, on_round});
    REQUIRE(shares.size() == 20);
    CHECK(shares.front() < 0.4);
    CHECK((shares.back() > 0.9) == (strategy == StrategyKind::reinforce));
    CHECK(count(space.build(result.finalists.at(0).architecture, problem.task, Purpose::inference))
              .parameters <= 9000);
  }
}

}  // namespace snug::test
