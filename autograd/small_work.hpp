#pragma once

#include <snug/tensor/threads.hpp>
#include <snug/tensor/window.hpp>

namespace snug {

/// While it lives, `parallel_for` stays on this thread if a map is so small that moving it between the cores'
/// caches would take longer than computing it. `depth` is the multiplications for each of its values.
class SmallWork {
 public:
  SmallWork(int batch, const MapShape& shape, int depth = 1) {
    const double values = static_cast<double>(batch) * static_cast<double>(shape.count());
    outer_ = keep_to_one_thread(values < 32'768 && values * depth < 2e7);
  }
  ~SmallWork() { keep_to_one_thread(outer_); }
  SmallWork(const SmallWork&) = delete;
  SmallWork& operator=(const SmallWork&) = delete;

 private:
  bool outer_;
};

}  // namespace snug
