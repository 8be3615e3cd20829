// Finds pictures that are all but the same, such as a burst or the frames of a video. Split between training
// and testing, they would make a model look better than it is.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace snug {

/// 8x8 RGB.
using Thumbnail = std::array<std::uint8_t, 192>;

/// For each picture, the first of those that a chain of near copies joins it to. Two are near if they differ
/// by at most `tolerance` times the contrast of the plainer one, both as root mean squares.
std::vector<int> group_near_copies(std::span<const Thumbnail> thumbnails, double tolerance);

}  // namespace snug
