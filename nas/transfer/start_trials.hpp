// Short trainings that choose how to fine-tune, and whether to train from scratch instead.
#pragma once

#include <snug/nn/pretrained/fine_tuning.hpp>
#include <snug/nn/reporting/observer.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {

/// A way to fine-tune.
struct Tuning {
  double learning_rate = 0;
  bool freezes_statistics = true;
};

struct TrialScore {
  float accuracy = 0, smooth_accuracy = 0;  // on the held-out pictures; see RidgeClassifier
  int steps = 0;

  void keep(const State& state);
};

/// All trials learn from the same three quarters of the pictures, and are scored on the rest.
class StartTrials {
 public:
  /// Each trial takes `duration`.
  StartTrials(const Subset& pictures, Duration duration, std::uint64_t seed, Checkpoints* checkpoints,
              const Observer& observer);

  /// The pictures that trials learn from.
  const Subset& pictures() const { return data_.train; }
  /// Trains `graph` by `recipe`, unless a resumed run has done so. `what` names the trial for people.
  TrialScore run(const std::string& what, const Graph& graph, const Recipe& recipe);

 private:
  TrainingData data_;
  TrainingSettings settings_;
  const Observer& observer_;
  std::map<std::string, TrialScore> scores_;
  Checkpoints::Loop loop_;
};

/// Holds out about `share` of each class, in whole groups of copies. A class that is one group stays in
/// training.
TrainingData hold_out_groups(const Subset& pictures, double share);

}  // namespace snug
