// From data and a budget to an exported model, exactly as the commands `snug fit`, `search` and `train` do
// it.
//
// Each works in a run folder (docs/runs.md). Called again with the same data and settings, it goes on from
// the last checkpoint there, or returns the finished result. Each throws an InputError for a fault in the
// data or the settings, and NothingFits if the limits cannot be met. Where memory is short, it lowers
// `threads()`.
#pragma once

#include <snug/nas/fit/settings.hpp>
#include <snug/nn/reporting/summary.hpp>

namespace snug {

struct RunResult {
  std::filesystem::path folder;
  std::filesystem::path model;                 // for `load_model`; empty after a search alone
  std::filesystem::path architecture;          // empty after training alone
  std::vector<std::filesystem::path> exports;  // ONNX, TFLite and C, after `fit`
  std::string network;                         // the search's winner, for people
  const Metric* metric = nullptr;              // of the two scores
  std::optional<double> test_score, validation_score;
  Costs costs;  // on the device; the latency is measured where it could be
  std::vector<std::string> warnings;
  Summary summary;  // all that the command prints, as lines and as JSON
};

/// Searches for an architecture within the budget, trains it, quantises it if the budget is in int8, exports
/// it, and checks the limits on the result. Without a duration it takes ten minutes.
RunResult fit(const DataSource& data, const FitSettings& settings, const FitObserver& observer = {});

/// The search alone.
RunResult search_run(const DataSource& data, const FitSettings& settings, const FitObserver& observer = {});

struct TrainRunSettings {
  Blueprint network;              // see NetworkChoice and named_models; if empty, all of `RunSettings::from`
  bool published_recipe = false;  // the network's own, in place of the one for short runs
  RunSettings run;
};

/// Training alone.
RunResult train_run(const DataSource& data, const TrainRunSettings& settings,
                    const FitObserver& observer = {});

}  // namespace snug
