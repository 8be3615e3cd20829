// The forecast's features for each row of trainings.tsv on standard input, as a line of JSON. With --time, a
// step of each network is also timed, on one thread. table.py calls it.
#include <iostream>
#include <sstream>

#include <snug/nas/forecast/features.hpp>
#include <snug/nas/forecast/forecast.hpp>
#include <snug/nas/spaces/compact_description.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/train/rising_resolution.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/threads.hpp>

#include "random_models.hpp"

namespace snug {
namespace {

Json by_name(const std::vector<Feature>& features) {
  Json json;
  for (const auto& [name, value] : features) json[name] = value;
  return json;
}

/// The quickest of a few.
double step_milliseconds(const Graph& graph, Recipe recipe) {
  recipe.augmentation.flip = true;
  const ImageSet noise = test::noise_pictures(graph[0].shape, 4 * recipe.batch, Random(0));
  const Subset all = Subset::whole(noise);
  const auto learner = Learner::make(TrainingData{all, all}, recipe, {Mode::training}, Random(0));
  double quickest = INFINITY;
  for (int step = 0; step < 4; ++step) {
    const Stopwatch clock;
    learner->step(graph, {});
    quickest = std::min(quickest, 1000 * clock.seconds());
  }
  return quickest;
}

Json features_as_json(const std::string& row, bool timed) {
  std::istringstream in(row);
  std::string data, description;
  int channels = 0, classes = 0, pictures = 0, validation = 0, batch = 0;
  double seen = 0, accuracy = 0;
  bool rises = false;
  in >> data >> channels >> classes >> pictures >> validation >> batch >> seen >> rises >> accuracy;
  std::getline(in, description);
  const CompactNetwork network = parse_compact_network(description);
  const Graph graph = build_compact(network, {{network.resolution, network.resolution, channels}, classes});
  Json json{{"accuracy", by_name(accuracy_features(graph, rises && suits_rising_resolution(graph)))},
            {"step", by_name(step_features(graph, batch))}};
  if (timed) json["step_ms"] = step_milliseconds(graph, short_recipe(graph[0].shape, pictures));
  return json;
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  snug::set_threads(1);
  const bool timed = argc > 1 && std::string(argv[1]) == "--time";
  for (std::string row; std::getline(std::cin, row);)
    std::cout << snug::to_text(snug::features_as_json(row, timed)) << '\n';
} catch (const std::exception& error) {
  std::cerr << "snug_features: " << error.what() << '\n';
  return 1;
}
