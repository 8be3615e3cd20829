// Training as `snug train` and `snug fit` run it.
#pragma once

#include <snug/apps/run_files.hpp>
#include <snug/apps/run_folder.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {

/// The recipe for short runs on `data`, or else `published`, with the user's options and within the memory.
Recipe recipe_for(const Graph& graph, const Data& data, RunOptions& run, RunFolder& folder,
                  Recipe (*published)() = nullptr);

/// Trains with a progress bar into the model file `name` of `folder`, unless an earlier process has done so.
/// The result has no rounds: those are in the metrics. Only the leader returns.
TrainingResult train_into(RunFolder& folder, const std::string& name, const Graph& graph, const Data& data,
                          TrainingSettings settings);

std::string predict_command_for(const RunFolder& folder, const Task& task);

}  // namespace snug
