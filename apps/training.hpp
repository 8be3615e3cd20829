// Training as `snug train` and `snug fit` run it.
#pragma once

#include <snug/apps/options.hpp>
#include <snug/apps/run_folder.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {

constexpr const char *model_file = "model.safetensors", *metrics_file = "metrics.jsonl";

/// The recipe for short runs on `data`, or else `published`, with the user's options and within the memory.
Recipe recipe_for(const Graph& graph, const Data& data, RunOptions& run, Recipe (*published)() = nullptr);

/// Trains with a progress bar, and writes the metrics into `folder`.
TrainingResult train_in_view(const Graph& graph, const Data& data, const TrainingSettings& settings,
                             const RunFolder& folder);

}  // namespace snug
