#pragma once

namespace snug {

/// From now on, stopwatches leave out the time for which the process does not run, as after Ctrl-Z or in a
/// frozen container. A thread looks at the clock 20 times a second, and a long gap is such a time.
void ignore_suspensions();

class Stopwatch {
 public:
  double seconds() const { return now() - start_; }
  /// Time that passed before it started.
  void add(double seconds) { start_ -= seconds; }

 private:
  static double now();
  double start_ = now();
};

}  // namespace snug
