// One search or training under way: its settings, its clock, its ranks, and who is told about it.
#pragma once

#include <snug/nas/fit/settings.hpp>
#include <snug/nn/ranks.hpp>
#include <snug/nn/tasks/task_data.hpp>

namespace snug {

inline bool is_unset(const Duration& duration) {
  return duration.seconds == 0 && duration.steps.empty() && duration.epochs == 0;
}

inline std::optional<double> time_limit_of(const Duration& duration) {
  return duration.seconds > 0 ? std::optional(duration.seconds) : std::nullopt;
}

class Run {
 public:
  Run(DataSource source, RunSettings wanted, const FitObserver& listener);
  Run(const Run&) = delete;  // `observer` refers to it
  Run& operator=(const Run&) = delete;

  /// The run fills in what it decides or finds in its folder, such as the input's size and whether to mirror.
  DataSource data;
  RunSettings settings;
  FitObserver observer;  // passes each warning on once, and keeps it
  Stopwatch clock;       // that a time limit goes by

  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Returns only on the leader, which works alone from then on. The other ranks throw Dismissed.
  void dismiss_other_ranks();

  std::optional<double> time_limit() const { return time_limit_of(settings.duration); }
  /// Whether it has a time limit, or repeats the rounds of a run that had one.
  bool goes_by_clock() const { return time_limit() || settings.duration.steps.size() > 1; }
  /// All the time so far, with what `forgive` took off the clock.
  double seconds() const { return clock.seconds() + forgiven_seconds_; }
  /// Takes `excess` seconds off the clock that the time limit goes by.
  void forgive(double excess);
  /// Call once the data is read. If that took over a tenth of the time limit, the rest does not count.
  void forgive_loading();
  /// What is left of the time limit, or else the steps or epochs. It is empty if none of them is set.
  Duration remaining() const;
  /// The same, but never less than training's share of the time limit, and `default_epochs` if nothing is
  /// set.
  Duration for_training(int default_epochs) const;
  /// Throws an InputError that asks for a time limit of `needed` seconds.
  [[noreturn]] void refuse_time(double needed, const Task& task) const;

  /// The `Recipe::micro_batch` with which training `largest` on `examples` stays within the memory.
  int micro_batch_within_memory(const Recipe& recipe, const Graph& largest, const TaskData& examples,
                                std::int64_t activation_bytes) const;
  /// Adds the steps, the times, and how to repeat a run that went by the clock.
  void describe(Summary& summary, const Recipe& recipe, const std::vector<int>& round_steps,
                double step_ms) const;

 private:
  std::vector<std::string> warnings_;
  double forgiven_seconds_ = 0;
  int ranks_ = ranks();  // at the start
  std::optional<Alone> alone_;
};

}  // namespace snug
