// Memory for tensors. A search builds another network at every step, so buffers are recycled, not planned.
#pragma once

#include <cstddef>
#include <memory>

namespace snug {

using Buffer = std::shared_ptr<float[]>;

/// Uninitialised floats, aligned to a cache line. They return to the pool with their last owner.
Buffer allocate(std::ptrdiff_t floats);

/// Bytes in pooled buffers. Small buffers come from the heap and are not counted.
struct PoolUsage {
  std::size_t in_use = 0, peak = 0, reserved = 0;
};

PoolUsage pool_usage();
void reset_pool_peak();

}  // namespace snug
