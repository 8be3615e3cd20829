// Short trainings that choose how to fine-tune, and whether to train from scratch instead.
#pragma once

#include <snug/nn/pretrained/fine_tuning.hpp>
#include <snug/nn/reporting/observer.hpp>
#include <snug/nn/tasks/recipe_overrides.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {

struct TrialSettings {
  Recipe recipe;      // as for training the start from scratch
  Duration duration;  // of each trial
  bool int8 = false;  // whether the model will be quantised
  /// A network to train from scratch beside the start, and its recipe.
  std::optional<std::pair<Graph, Recipe>> rival;
  /// A user's choices, such as of the learning rate, which no trial questions.
  RecipeOverrides overrides;
  std::uint64_t seed = 0;
  Checkpoints* checkpoints = nullptr;
};

/// How to fine-tune.
struct Tuning {
  double learning_rate = 0;
  bool quantises = false;        // in the loop
  std::optional<int> max_steps;  // where longer training does harm
};

struct TrialResult {
  std::optional<Tuning> tuning;  // none if the rival did as well
  float accuracy = 0;            // of the best trial, on its held-out pictures
};

/// All trials learn from the same three quarters of `pictures`, and are scored on the rest.
TrialResult try_starts(const Model& start, const Subset& pictures, const TrialSettings& settings,
                       const Observer& observer);

/// The recipe that fine-tunes `start` on `pictures` by `tuning`.
Recipe recipe_for(const Tuning& tuning, FineTuning fine_tuning, const Subset& pictures,
                  const TrialSettings& settings);

/// Holds out about `share` of each class, in whole groups of copies. A class that is one group stays in
/// training.
TrainingData hold_out_groups(const Subset& pictures, double share);

}  // namespace snug
