// From 16 bits a value to 8. A thermal or depth camera uses a narrow band of the 65,536 values, which plain
// division by 256 would turn into a few grey levels.
#pragma once

#include <snug/data/framing.hpp>
#include <snug/data/image/stored_picture.hpp>

namespace snug {

/// The lowest and the highest value of a 16-bit picture, without dead and hot pixels. The picture's `maximum`
/// counts as 65,535, and `low` is under `high`.
ValueRange signal_range(const StoredPicture& picture);

/// Scales the colours of a 16-bit picture so that `range` becomes 0 to 255. Alpha keeps its full scale.
void reduce_to_8_bits(StoredPicture& picture, ValueRange range);

}  // namespace snug
