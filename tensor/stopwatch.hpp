#pragma once

#include <chrono>

namespace snug {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count() + added_; }
  /// Time that passed before it started.
  void add(double seconds) { added_ += seconds; }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
  double added_ = 0;
};

}  // namespace snug
