// Memory for tensors. A search builds another network at every step, so buffers are recycled, not planned.
#pragma once

#include <cstddef>
#include <memory>

namespace snug {

using Buffer = std::shared_ptr<float[]>;

/// Uninitialised floats, aligned to a cache line. They return to the pool with their last owner. Throws
/// std::bad_alloc if there is no room for them.
Buffer allocate(std::ptrdiff_t floats);

/// Bytes in pooled buffers. Small buffers come from the heap and are not counted.
struct PoolUsage {
  std::size_t in_use = 0, peak = 0;
  std::size_t reserved = 0;  // address space, in use or not
};

PoolUsage pool_usage();
void reset_pool_peak();

/// Hands the pool's free memory back to the system, with its address space where a whole region is free.
void trim_pool();

}  // namespace snug
