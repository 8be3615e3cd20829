#pragma once

#include <snug/data/picture.hpp>

namespace snug {

/// A `window` of features for people, with time going right: a spectrogram for each channel, or a line for
/// each sensor.
Picture plot_window(const FrontEnd& front_end, const std::uint8_t* window);

}  // namespace snug
