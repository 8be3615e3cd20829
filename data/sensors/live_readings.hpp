#pragma once

#include <istream>

#include <snug/data/signal/front_end.hpp>

namespace snug {

/// Hands on each line of `input` as one sample of `sensors`, as it arrives. A header says which cell is
/// which. Without one, a line has just the sensors in their order, perhaps after a time. Lines that do not
/// fit are skipped, as a board's greeting is; a hundred in a row throw an InputError.
void stream_readings(std::istream& input, const std::vector<Sensor>& sensors,
                     const std::function<void(std::span<const float>)>& on_sample);

}  // namespace snug
