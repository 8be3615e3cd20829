#include <snug/nn/graph/compact.hpp>
#include <snug/nn/models/mobilenets.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/train/rising_resolution.hpp>
#include <snug/nn/trainer.hpp>

#include "random_networks.hpp"
#include "resuming.hpp"

namespace snug::test {

TEST_CASE("the resolution rises only for networks that take any size and keep a map") {
  CHECK(suits_rising_resolution(resnet_8({})));
  CHECK(!suits_rising_resolution(resnet_8({{16, 16, 3}})));
  CHECK(!suits_rising_resolution(mobilenet(MobileNet::ultra_thin, 1, {})));
  CHECK(!suits_rising_resolution(ported_network({}, 4, Random(1))));
  const MapShape full{28, 40, 1};
  CHECK(rising_resolution(full, {0.1}) == MapShape{14, 20, 1});
  CHECK(rising_resolution(full, {0.5}) == MapShape{22, 30, 1});
  CHECK(rising_resolution(full, {0.6}) == full);
}

TEST_CASE("a run with a rising resolution sees fine detail only later, and resumes exactly" *
          doctest::skip(emulated())) {
  const ImageSet set = patterns(300, 24, 1);  // stripes of one pixel
  const Graph graph =
      build_compact({24, 4, 2, Activation::relu, true, {{BlockKind::dense, 1, 8}}}, {set.shape, 3});
  TrainingSettings settings{short_recipe(set.shape, 20'000, 16), {.steps = {200}}};
  settings.recipe.rising_resolution = true;
  check_resuming(45, [&](Checkpoints* checkpoints) {
    settings.checkpoints = checkpoints;
    const TrainingResult result = train(graph, hold_out_validation(set), settings);
    CHECK(result.rounds.at(4).loss > 1);  // that of guessing is 1.1
    CHECK((result.validation > 0.95 && result.model.graph[0].shape == set.shape));
    return to_safetensors({result.model.weights});
  });
}

}  // namespace snug::test
