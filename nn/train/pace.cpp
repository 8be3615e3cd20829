#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>

#include <snug/nn/ranks.hpp>
#include <snug/nn/train/pace.hpp>
#include <snug/nn/train/state.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

constexpr int max_rounds = 300;

int rounds_for(double steps, int steps_per_epoch, int minimum) {
  return static_cast<int>(std::clamp<double>(std::round(steps / steps_per_epoch), minimum, max_rounds));
}

/// The mean of the later half of the steps that fit in a fiftieth of the run. The first pay for page faults.
double time_trial(const std::function<void()>& step, double run_seconds) {
  const Stopwatch clock;
  std::vector<double> ends{0};
  do {
    step();
    ends.push_back(agreed(clock.seconds()));
  } while (ends.size() <= 200 && ends.back() < run_seconds / 50 && (ends.size() <= 8 || ends.back() < 1));
  const std::size_t steps = ends.size() - 1, counted = (steps + 1) / 2;
  return (ends.back() - ends[steps - counted]) / static_cast<double>(counted);
}

}  // namespace

std::int64_t total_steps(const Duration& duration, int steps_per_epoch) {
  return duration.steps.empty()
             ? std::int64_t{duration.epochs} * steps_per_epoch
             : std::accumulate(duration.steps.begin(), duration.steps.end(), std::int64_t{0});
}

double quickest_step(const std::function<void()>& step, int maximum) {
  const Stopwatch total;
  double quickest = INFINITY;
  for (int calls = 0; calls < 2 || (calls < maximum && total.seconds() < 0.2); ++calls) {
    const Stopwatch clock;
    step();
    quickest = std::min(quickest, clock.seconds());
  }
  return quickest;
}

Pace::Pace(const Duration& duration, int steps_per_epoch, const Estimates& estimates, int rounds_at_least) {
  if (duration.seconds > 0) {
    const double seconds = agreed(duration.seconds), trial = time_trial(estimates.trial_step, seconds);
    step_seconds_ = trial * estimates.trial_steps_per_step;
    // In a run with least steps, what follows them may overrun the limit, but not take over half of it.
    deadline_ = std::max(seconds - trial * estimates.closing(seconds / step_seconds_),
                         estimates.min_round_steps > 0 ? seconds / 2 : 0);
    min_round_steps_ = estimates.min_round_steps;
    rounds_ = rounds_for(deadline_ / step_seconds_, steps_per_epoch, rounds_at_least);
    return;
  }
  const std::int64_t total = total_steps(duration, steps_per_epoch);
  if (total < 1 || total > std::numeric_limits<int>::max())
    fail<InputError>("a run cannot have ", total, " steps");
  if (duration.steps.size() > 1) {
    planned_ = duration.steps;
  } else {
    for (int round = 0, count = rounds_for(static_cast<double>(total), steps_per_epoch, rounds_at_least);
         round < count; ++round) {
      planned_.push_back(static_cast<int>(total * (round + 1) / count - total * round / count));
    }
  }
  rounds_ = static_cast<int>(planned_.size());
}

int Pace::round_steps() {
  if (round_ < std::ssize(taken_)) return taken_.back();
  if (!planned_.empty()) return taken_.emplace_back(planned_.at(taken_.size()));
  const double now = agreed(clock_.seconds());
  if (!taken_.empty() && taken_.back() > 0)
    step_seconds_ = (step_seconds_ + (now - round_began_) / taken_.back()) / 2;
  round_began_ = now;
  const double share = (deadline_ - now) / static_cast<double>(rounds_ - std::ssize(taken_));
  const int minimum = std::max(min_round_steps_, taken_.empty() ? 1 : 0);
  return taken_.emplace_back(static_cast<int>(std::clamp<double>(share / step_seconds_, minimum, 1e6)));
}

Position Pace::position() const {
  const int steps = std::max(taken_.at(round_), 1);
  return {round_ + (std::min(step_, steps - 1) + 0.5) / steps, rounds_};
}

void Pace::end_step(double seconds) {
  ++step_;
  step_ms_.push_back(1000 * seconds);
  if (step_ms_.size() > 4000) step_ms_.pop_front();
}

void Pace::end_round() {
  ++round_;
  step_ = 0;
}

double Pace::step_ms() const { return median({step_ms_.begin(), step_ms_.end()}); }

void Pace::keep(const State& state) {
  double seconds = clock_.seconds();
  state("seconds", seconds);
  if (state.restores()) clock_.add(seconds - clock_.seconds());
  state("rounds", rounds_);
  state("round", round_);
  state("step", step_);
  state("taken", taken_);
  state("step_ms", step_ms_);
  state("deadline", deadline_);
  state("step_seconds", step_seconds_);
  state("round_began", round_began_);
}

}  // namespace snug
