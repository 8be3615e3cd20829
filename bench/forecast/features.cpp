// The forecast's features for each row of trainings.tsv on standard input, as a line of JSON. fit.py calls
// it.
#include <iostream>
#include <sstream>

#include <snug/nas/forecast/features.hpp>
#include <snug/nas/forecast/forecast.hpp>
#include <snug/nas/spaces/compact_description.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/train/rising_resolution.hpp>

namespace snug {
namespace {

Json by_name(const std::vector<Feature>& features) {
  Json json;
  for (const auto& [name, value] : features) json[name] = value;
  return json;
}

Json features_of(const std::string& row) {
  std::istringstream in(row);
  std::string data, description;
  int channels = 0, classes = 0, validation = 0, batch = 0;
  double step_ms = 0, reference_ms = 0, accuracy = 0;
  Effort effort{};
  in >> data >> channels >> classes >> effort.pictures >> validation >> batch >> effort.seen >>
      effort.rises >> step_ms >> reference_ms >> accuracy;
  std::getline(in, description);
  const CompactNetwork network = parse_compact_network(description);
  const Graph graph = build_compact(network, {{network.resolution, network.resolution, channels}, classes});
  return {{"accuracy", by_name(accuracy_features(graph, effort.rises && suits_rising_resolution(graph)))},
          {"step", by_name(step_features(graph, batch))}};
}

}  // namespace
}  // namespace snug

int main() try {
  for (std::string row; std::getline(std::cin, row);)
    std::cout << snug::to_text(snug::features_of(row)) << '\n';
} catch (const std::exception& error) {
  std::cerr << "snug_features: " << error.what() << '\n';
  return 1;
}
