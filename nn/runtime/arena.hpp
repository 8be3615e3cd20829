// Places buffers in one block of memory, so that those that are never alive together can overlap.
#pragma once

#include <span>

#include <snug/tensor/shape.hpp>

namespace snug {

struct Block {
  Index size = 0;
  int first = 0, last = 0;  // the steps in which it is alive, both included
  Index offset = 0;
};

/// The most that is alive in any one step. No placement needs less.
Index lower_bound(std::span<const Block> blocks);

/// Sets the offsets, and returns the size of the arena.
Index place(std::span<Block> blocks);

/// The same by the plain greedy rule: the largest block first, each into the lowest gap. Equal sizes keep
/// their order.
Index place_largest_first(std::span<Block> blocks);

}  // namespace snug
