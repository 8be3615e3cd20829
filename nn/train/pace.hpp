// Turns "so many epochs, steps or minutes" into rounds of steps.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include <snug/nn/schedule.hpp>
#include <snug/tensor/stopwatch.hpp>

namespace snug {

class State;

/// How long to run. The first member that is set counts.
struct Duration {
  double seconds = 0;
  std::vector<int> steps;  // one total, or the steps of each round, as a run by the clock recorded them
  int epochs = 0;
};

/// Of a duration that is not a time.
std::int64_t total_steps(const Duration& duration, int steps_per_epoch);

/// A run is a series of rounds: about an epoch each, but never fewer than 20, so that a short run still goes
/// through its whole schedule. Under a time limit the clock decides only how many steps each round has. Those
/// counts are therefore all that it takes to repeat the run exactly.
class Pace {
 public:
  static constexpr int min_rounds = 20;

  struct Estimates {
    std::function<void()> trial_step;  // timed under a time limit; must not touch the run's state
    double trial_steps_per_step = 1;   // what a step costs with its share of the other work of a round
    /// What is done after the last round, in trial steps, given the number of steps in the run.
    std::function<double(double steps)> closing;
    int min_round_steps = 0;  // under a time limit, even if they overrun it
  };

  Pace(const Duration& duration, int steps_per_epoch, const Estimates& estimates,
       int rounds_at_least = min_rounds);

  bool done() const { return round_ == rounds_; }
  int round() const { return round_; }
  int rounds() const { return rounds_; }
  /// Of this round, decided when they are first asked for. There may be none in a very short run.
  int round_steps();
  /// The steps done in this round, and whether that is all of them.
  int step() const { return step_; }
  bool round_done() { return step_ == round_steps(); }
  /// Of the next step, or after the round's last, of that one.
  Position position() const;
  void end_step(double seconds);
  void end_round();

  const std::vector<int>& steps_taken() const { return taken_; }
  /// The median of the last few thousand steps.
  double step_ms() const;
  void keep(const State& state);

 private:
  Stopwatch clock_;
  int rounds_ = min_rounds, round_ = 0, step_ = 0, min_round_steps_ = 0;
  std::deque<double> step_ms_;
  std::vector<int> planned_, taken_;
  double deadline_ = 0, step_seconds_ = 0, round_began_ = 0;
};

/// The seconds of the quickest of up to `maximum` calls. There are at least two, since the first pays for
/// page faults, and no more once a fifth of a second has passed.
double quickest_step(const std::function<void()>& step, int maximum);

}  // namespace snug
