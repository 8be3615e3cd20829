#pragma once

#include <optional>

#include <snug/nn/evaluation.hpp>
#include <snug/nn/learner.hpp>
#include <snug/nn/train/checkpoints.hpp>
#include <snug/nn/train/pace.hpp>

namespace snug {

struct TrainingSettings {
  Recipe recipe;
  Duration duration;
  std::uint64_t seed = 0;
  /// What the caller will score afterwards within the same time limit, as a multiple of the validation data.
  double scoring_to_follow = 0;
  Checkpoints* checkpoints = nullptr;
  NamedTensors first_weights;  // from an earlier training of this graph on this data, in place of random ones
};

struct TrainingRound {
  int steps = 0;  // so far
  double epochs = 0;
  float rate = 0, loss = 0;         // the learning rate at its end, and its mean loss
  std::optional<float> validation;  // the score, about once an epoch, and at the end

  void keep(const State& state);
};

struct TrainingObserver {
  std::function<void(const Position&, int steps, float loss)> on_step;
  std::function<void(std::span<const TrainingRound> so_far)> on_round;
  std::function<void(const std::string&)> on_setback;
};

struct TrainingResult {
  Model model;
  float validation = 0;  // in the task's metric; NaN if there was no validation data
  int batch = 0;
  std::vector<int> round_steps;  // as `Duration::steps`, these repeat the run
  double step_ms = 0;            // the median, with data loading and the update
  std::vector<TrainingRound> rounds;
  int setbacks = 0;  // see Recovery
};

/// Trains `graph`, from scratch unless the recipe is for fine-tuning. Throws if the loss stops being finite,
/// and lower learning rates do not help.
TrainingResult train(const Graph& graph, const Dataset& data, const TrainingSettings& settings,
                     const TrainingObserver& observer = {});

/// Fewer steps leave a network as good as untrained, so a run by the clock takes these even if it overruns.
constexpr int min_timed_steps = 60;
/// The time for `min_timed_steps` and for the scoring after them, from timing a few.
double min_training_seconds(const Graph& graph, const Dataset& data, const TrainingSettings& settings);

/// The time of a training step at the full resolution, from timing a few.
double step_seconds(const Graph& graph, const Dataset& data, const Recipe& recipe);

}  // namespace snug
