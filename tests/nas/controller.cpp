#include <map>

#include <snug/nas/controller.hpp>
#include <snug/nas/spaces/cell_space.hpp>

#include "support.hpp"

namespace snug::test {

TEST_CASE("the controller finds the optimum of a made-up reward" * doctest::skip(emulated())) {
  const CellSpace space({.max_blocks = 3});
  Architecture target;
  for (int seed = 0; target.choices.empty() || target.choices[0] != 1 || target.choices[1] != 2; ++seed) {
    target = space.uniform(Random(seed));  // two normal blocks and three reduction blocks
  }
  Controller controller(space, {.learning_rate = 2e-3F, .entropy_weight = 1e-3F}, Random(1));
  int hits = 0;
  for (int update = 0; update < 400; ++update) {
    std::vector<Episode> episodes;
    for (int i = 0; i < 10; ++i) {
      Episode& episode = episodes.emplace_back(Episode{controller.sample(Random(update).fork(i))});
      for (std::size_t d = 0; d < target.choices.size(); ++d)
        episode.reward += episode.architecture.choices[d] == target.choices[d] ? 0.04F : 0;
      hits += update >= 390 && episode.architecture == target;
    }
    controller.learn(episodes);
  }
  CHECK(hits >= 80);  // of the last 100 samples, in a space of 10^13
}

TEST_CASE("it samples with the probabilities that it scores, and they add up to one") {
  const CellSpace space({.max_blocks = 2});
  Controller controller(space, {.units = 8}, Random(1));
  for (const auto& [name, parameter] : controller.parameters().all()) {
    parameter.value().assign(Tensor::uniform(parameter.shape(), 4, Random(2).fork(name)));  // a sharp policy
  }
  std::map<Architecture, int> counts;
  constexpr int samples = 2000;
  for (int i = 0; i < samples; ++i) ++counts[controller.sample(Random(i))];
  double total = 0;
  int frequent = 0;
  for (const auto& [architecture, count] : counts) {
    const double p = std::exp(controller.score(architecture).log_probability.value().item());
    total += p;
    frequent += count > 50;
    if (count > 50) CHECK(std::abs(count - p * samples) < 4 * std::sqrt(p * samples));
  }
  CHECK(frequent >= 2);
  CHECK((total > 0.8 && total < 1.001));
}

TEST_CASE("its log-probability and its entropy have the right gradients") {
  const CellSpace space({.min_blocks = 2, .max_blocks = 3});
  const Controller controller(space, {.units = 3}, Random(1));
  const Architecture architecture = space.uniform(Random(1));
  std::vector<Variable> parameters;
  for (const auto& [name, parameter] : controller.parameters().all()) {
    parameter.value().assign(Tensor::uniform(parameter.shape(), 1, Random(2).fork(name)));
    parameters.push_back(parameter);
  }
  check_gradients([&] { return controller.score(architecture).log_probability; }, parameters, 2e-2F);
  check_gradients([&] { return controller.score(architecture).entropy; }, parameters, 2e-2F);
}

}  // namespace snug::test
