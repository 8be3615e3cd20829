// Training as `snug train` and `snug fit` run it.
#pragma once

#include <snug/apps/run_files.hpp>
#include <snug/apps/run_folder.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {

/// Throws an InputError, with the time that it would take, if --time is too short to train `graph` at all.
void require_time_to_train(const Graph& graph, const Data& data, const RunOptions& run,
                           const RunFolder& folder, double scoring_to_follow,
                           Recipe (*published)() = nullptr);

/// The recipe for short runs on `data`, or else `published`, with the user's options and within the memory.
Recipe recipe_for(const Graph& graph, const Data& data, RunOptions& run, RunFolder& folder,
                  Recipe (*published)() = nullptr);

/// Trains with a progress bar into the model file `name` of `folder`, unless an earlier process has done so.
/// The result has no rounds: those are in the metrics. Only the leader returns.
TrainingResult train_into(RunFolder& folder, const std::string& name, const Graph& graph, const Data& data,
                          TrainingSettings settings);

/// Says what a picture model takes.
void add_input(Summary& summary, const Task& task);

std::string predict_command_for(const RunFolder& folder, const Task& task);

}  // namespace snug
