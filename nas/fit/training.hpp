// Training as a step of a run: from the settings to a model in a run folder.
#pragma once

#include <snug/nas/fit/run_folder.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {

class TrainingStep {
 public:
  /// `scoring_to_follow` is as in TrainingSettings. Without `published`, the recipe is the task's for short
  /// runs.
  TrainingStep(const TaskData& data, Run& run, RunFolder& folder, double scoring_to_follow,
               std::optional<Recipe> published = {})
      : data_(data),
        run_(run),
        folder_(folder),
        scoring_to_follow_(scoring_to_follow),
        published_(std::move(published)) {}

  /// Throws an InputError, with the time that it would take, if the time limit is too short to train `graph`
  /// at all.
  void require_time_for(const Graph& graph) const;
  /// The recipe with the user's overrides, with the augmentation that keeps the labels, and within the
  /// memory.
  Recipe recipe_for(const Graph& graph);
  /// Trains into the model file `name`, unless an earlier process has done so. The result has no rounds:
  /// those are in the metrics. Only the leader returns.
  TrainingResult train_into(const std::string& name, const Graph& graph, const Recipe& recipe,
                            const NamedTensors& first_weights = {});

 private:
  Recipe plain_recipe(const Graph& graph) const;
  int micro_batch(const Recipe& recipe, const Graph& graph) const;
  TrainingResult train_and_report(const Graph& graph, const TrainingSettings& settings) const;

  const TaskData& data_;
  Run& run_;
  RunFolder& folder_;
  double scoring_to_follow_;
  std::optional<Recipe> published_;
};

/// Adds the validation score of `trained`, and what the model takes.
void add_validation_and_input(Summary& summary, const TrainingResult& trained);
/// Adds how often training went back for a loss that was not finite, if at all.
void add_setbacks(Summary& summary, int count);

std::string predict_command_for(const RunFolder& folder, const Task& task);

}  // namespace snug
