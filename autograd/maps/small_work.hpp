#pragma once

#include <snug/tensor/threads.hpp>
#include <snug/tensor/window.hpp>

namespace snug {

/// Keeps to one thread if a map is so small that moving it between the cores' caches would take longer than
/// computing it. `depth` is the multiplications for each of its values.
class SmallWork : OneThread {
 public:
  SmallWork(int batch, const MapShape& shape, int depth = 1)
      : OneThread(is_small(batch * static_cast<double>(shape.count()), depth)) {}

 private:
  static bool is_small(double values, int depth) { return values < 32'768 && values * depth < 2e7; }
};

}  // namespace snug
