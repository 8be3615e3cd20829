// Transfer learning as a step of a run: the search of cuts, and the trials that decide how to go on.
#pragma once

#include <snug/nas/fit/starts.hpp>
#include <snug/nas/fit/training.hpp>
#include <snug/nas/fit/winner.hpp>

namespace snug {

/// Each step leaves its result in the run folder, which must be claimed, and is passed over once that is
/// there.
class Transfer {
 public:
  Transfer(Starts& starts, const TaskData& data, Run& run, RunFolder& folder);

  /// Whether this run has given up, now or in an earlier process.
  bool has_lost() const;

  /// Finds the best cut within `objective`. With `will_train` it takes a small share of the run, keeps to
  /// what there is time to train, and leaves the cut as the start.
  Winner search(const FitSettings& settings, Objective objective, bool will_train);
  /// Clears away the search of cuts, for one from scratch.
  void give_up();

  /// The recipe that fine-tunes the start best in short trials. Nothing if `rival`, trained from scratch,
  /// does better; it then gives up.
  std::optional<Recipe> choose_recipe(TrainingStep& training, const std::optional<Graph>& rival);
  /// The same for the cut that `network` describes, or without `Blueprint::build` for the whole source.
  Recipe recipe_for(const Blueprint& network, TrainingStep& training);

 private:
  Json run_trials(TrainingStep& training, const Model& start, const std::optional<Graph>& rival);
  void save_start(const Pruner& pruner, const Cut& cut) const;

  Starts& starts_;
  const TaskData& data_;
  Run& run_;
  RunFolder& folder_;
  Subset pictures_;  // all that may be learnt from, each once
};

/// Adds what the run in `folder` started from, with its terms, and what any trials found.
void add_start(Summary& summary, RunFolder& folder, const Model& model);

}  // namespace snug
