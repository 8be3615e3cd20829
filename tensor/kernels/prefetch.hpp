// Software prefetching: asking memory for data while the arithmetic runs.
#pragma once

#include <snug/tensor/kernels/loops.hpp>

namespace snug::SNUG_TARGET {

constexpr Index cache_line = 16;  // floats

/// Into the second-level cache. Any address will do, since a prefetch never faults.
inline void prefetch(const float* start, Index floats) {
  for (Index at = 0; at < floats; at += cache_line) __builtin_prefetch(start + at, 0, 2);
}

/// A queue of what the next block of pixels will touch: a short run in each of many planes, which the
/// processor's own prefetcher cannot guess. Asking for all of it at once would only stall, so each tile asks
/// for a little. What was added last is fetched first.
class Prefetcher {
 public:
  explicit Prefetcher(Index floats_per_run = 0) : length_(floats_per_run) {}

  void add(const float* plane, Index offset) {
    if (plane && count_ < capacity) runs_[count_++] = plane + offset;
  }

  /// Queues all the runs of [begin, end).
  void add(const float* plane, Index begin, Index end) {
    for (Index at = end - length_; at > begin - length_; at -= length_) add(plane, at);
  }

  /// Prefetches about as much as memory delivers during `multiply_adds`.
  void advance(int multiply_adds) {
    for (credit_ += Index{multiply_adds}; credit_ > 0 && count_ > 0; credit_ -= length_)
      prefetch(runs_[--count_], length_);
    if (count_ == 0) credit_ = 0;
  }

 private:
  static constexpr int capacity = 384;
  const float* runs_[capacity];
  Index length_, credit_ = 0;
  int count_ = 0;
};

}  // namespace snug::SNUG_TARGET
