// A picture in memory, and how it is brought to a model's size. This is part of the runtime.
#pragma once

#include <cstdint>
#include <vector>

#include <snug/data/framing.hpp>

namespace snug {

struct Picture {
  MapShape shape;                    // one channel (grey) or three (RGB)
  std::vector<std::uint8_t> pixels;  // [height][width][channel]
};

/// Brings `picture` to `shape` by that shape's `Frame`, and gives each output pixel the mean of the area that
/// it covers. Colour becomes grey as 0.299 R + 0.587 G + 0.114 B.
Picture fit_picture(const Picture& picture, const InputShape& shape);

}  // namespace snug
