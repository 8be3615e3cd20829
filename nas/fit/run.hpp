// Groups of options that several commands take.
#pragma once

#include <optional>

#include <snug/apps/cli/command_line.hpp>
#include <snug/apps/cli/summary.hpp>
#include <snug/apps/data.hpp>
#include <snug/nas/objective.hpp>
#include <snug/nn/recipe.hpp>
#include <snug/nn/train/pace.hpp>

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
  std::optional<bool> flip, shift, erase;
  bool json = false;
  double checkpoint_seconds = 30;
  Stopwatch clock;
  double forgiven_seconds = 0;  // taken off the clock

  std::vector<Option> options();
  /// Leaves out of `augmentation` what would change the labels of these pictures, unless the options decide.
  /// The tests run once for a run folder.
  void keep_labels(Augmentation& augmentation, const Data& pictures, RunFolder& folder);
  /// Takes `seconds` off the clock that the time limit goes by.
  void forgive(double seconds);
  /// Call once the data is read. If that took over a tenth of the time limit, the rest does not count.
  void forgive_loading();
  /// `recipe` with what the user set.
  Recipe adjust(Recipe recipe, const Task& task) const;
  /// The micro-batch with which training `largest` stays within the memory, or 0 for the whole batch. Says so
  /// if it is smaller than was wanted.
  int micro_batch_within_memory(const Recipe& recipe, const Graph& largest, int examples,
                                std::int64_t activation_bytes) const;
  /// What is left of the time limit, or else the steps or epochs, or else `default_epochs`.
  Duration remaining(int default_epochs) const;
  /// The same, but never less than training's share of the time limit.
  Duration for_training(int default_epochs) const;
  /// Throws an InputError that asks for a time limit of `seconds`.
  [[noreturn]] void refuse_time(double seconds, const Task& task) const;
  /// Adds the steps, the times, and how to repeat a run that went by the clock.
  void describe(Summary& summary, const Recipe& recipe, const std::vector<int>& round_steps,
                double step_ms) const;
};

}  // namespace snug
