// The forecast for one run: the training that is to come, and what trials have shown of this data and
// machine.
#pragma once

#include <snug/nas/forecast/forecast.hpp>
#include <snug/nas/search.hpp>

namespace snug {

/// A short training of a finalist, from its last trial's weights if it has had one.
struct Trial {
  int steps = 0;            // with those of its earlier trials
  float accuracy = 0;       // on the validation data
  double step_seconds = 0;  // the median
  NamedTensors weights;

  void keep(const State& state);
};

/// A network, and what its trials have shown.
struct Prospect {
  Graph graph;
  std::optional<Trial> trial;  // the latest
  double handicap = 0;         // how much worse than its forecast it is expected to end, in log odds
};

class Outlook {
 public:
  /// `seconds_per_cost` is this machine's time for a unit of `step_cost`. It matters only under a time limit.
  Outlook(const TrainingData& data, const SearchSettings& settings, double seconds_per_cost);

  /// After the training to come.
  float accuracy(const Prospect& prospect) const;

  /// Learns from the latest trials of `prospects`, which are of equal length. How much worse than forecast
  /// they are in the mean is the difficulty of the data, and a part of what is left is each one's handicap.
  void learn(std::span<Prospect* const> prospects);

 private:
  const SearchSettings& settings_;
  int pictures_, validation_pictures_, batch_;
  double seconds_per_cost_, difficulty_ = 0;
};

}  // namespace snug
