// Groups of options that several commands take.
#pragma once

#include <optional>

#include <snug/apps/command_line.hpp>
#include <snug/apps/data.hpp>
#include <snug/apps/summary.hpp>
#include <snug/nas/objective.hpp>
#include <snug/nn/pace.hpp>
#include <snug/nn/recipe.hpp>

namespace snug {

Option json_option(bool& target);
Option threads_option();

class RunFolder;

/// For commands that learn and leave a run folder.
struct RunOptions {
  DataOptions data;
  std::string out, precision, optimiser;
  Duration duration;
  std::uint64_t seed = 0;
  int batch = 0, micro_batch = 0;
  std::optional<double> memory;
  std::optional<double> rate, dropout;
  std::optional<bool> flip, erase;
  bool json = false;
  double checkpoint_seconds = 30;
  Stopwatch clock;

  std::vector<Option> options();
  /// What --flip says, or else what a test on the pictures finds, once.
  bool mirrors(const Data& pictures, RunFolder& folder);
  /// `recipe` with what the user set.
  Recipe adjust(Recipe recipe, const Task& task) const;
  /// The micro-batch with which training `largest` stays within the memory, or 0 for the whole batch. Says so
  /// if it is smaller than was wanted.
  int micro_batch_within_memory(const Recipe& recipe, const Graph& largest, int examples,
                                std::int64_t activation_bytes) const;
  /// What is left of the time limit, or else the steps or epochs, or else `default_epochs`.
  Duration remaining(int default_epochs) const;
  /// Adds the steps, the times, and how to repeat a run that went by the clock.
  void describe(Summary& summary, const Recipe& recipe, const std::vector<int>& round_steps,
                double step_ms) const;
};

}  // namespace snug
