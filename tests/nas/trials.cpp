#include <algorithm>
#include <numeric>

#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/trials.hpp>
#include <snug/nas/tuning.hpp>
#include <snug/nn/io/safetensors.hpp>

#include "support.hpp"

namespace snug::test {

TEST_CASE("trials go from many finalists to few, and leave out rungs that are too short to tell") {
  const auto rungs = [](double shared_steps) {
    std::vector<int> numbers;
    for (const auto [finalists, steps] : trial_rungs({.trials = 16, .trial_share = 0.25}, shared_steps))
      numbers.insert(numbers.end(), {finalists, steps});
    return numbers;
  };
  CHECK(rungs(400) == std::vector{16, 100, 6, 300, 2, 900});
  CHECK(rungs(20) == std::vector{2, 45});
  CHECK(rungs(8).empty());
}

TEST_CASE("regular designs fit, have one kind of block, and nearly fill the budget") {
  const Objective objective{host_device(), {{resources::macs(), 3e6}, {resources::parameters(), 9e4}}};
  const CompactSpace space(compact_space_around(objective, {}, {32}));
  const Problem problem{space, {}, objective};
  const auto fits = [&](const Architecture& design) { return objective.fits(problem.costs(design)); };
  const std::vector<Architecture> designs = space.regular_designs(fits);
  REQUIRE(designs.size() >= 10);
  for (const Architecture& design : designs) {
    const std::vector<Stage> stages = space.network(design).stages;
    CHECK(fits(design));
    CHECK(std::ranges::count(stages, stages[0].block, &Stage::block) == std::ssize(stages));
    CHECK(objective.fullness(problem.costs(fill_budget(problem, design))) > 0.5);
  }
  CHECK(space.regular_designs([](const Architecture&) { return false; }).empty());
}

TEST_CASE("tuning teaches a copy of the weights" * doctest::skip(emulated())) {
  const ImageSet set = patterns(600, 8, 1);
  const TrainingData data = hold_out_validation(set);
  const Graph graph =
      build_compact({8, 8, 1, Activation::relu, true, {{BlockKind::dense, 1, 8}}}, {set.shape, 3});
  const NamedTensors weights = ParameterStore(Random(1)).values_for(graph);
  const std::string before = to_safetensors({weights});
  std::vector<int> examples(data.validation.size());
  std::iota(examples.begin(), examples.end(), 0);
  const Recipe recipe = short_recipe(set.shape, set.size());
  CHECK(tuned_score(graph, weights, data, recipe, 0, examples) < 0.8);
  CHECK(tuned_score(graph, weights, data, recipe, 32, examples) > 0.9);
  CHECK(to_safetensors({weights}) == before);
}

TEST_CASE("capacity counts where pictures are many") {
  const auto gain = [](int pictures) {
    Costs few, many;
    few.parameters = 20'000;
    many.parameters = 200'000;
    const SoftConstraint capacity = capacity_for(pictures, 1);
    return capacity.value(many, 0) - capacity.value(few, 0);
  };
  CHECK(gain(50'000) == doctest::Approx(std::log(4)));
  CHECK(gain(500) < 0.05);
}

}  // namespace snug::test
