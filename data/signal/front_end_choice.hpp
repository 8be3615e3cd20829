// The window, and the front ends that are worth trying on it.
#pragma once

#include <snug/data/signal/recordings.hpp>
#include <snug/data/signal/signal_options.hpp>

namespace snug {

/// In samples. Where `options` leave it open, it holds nearly every one of a set of short clips. Longer
/// recordings get a second, and sensors of up to 200 Hz get 2.56.
std::int64_t choose_window(const RecordingSet& set, const SignalOptions& options);

/// Gives each sensor of `set` the centre and the spread of its training readings.
void calibrate_sensors(RecordingSet& set);

/// One of middling detail. Throws an InputError if the window is too short or too long for any.
FrontEnd usual_front_end(double rate, std::int64_t window, const std::vector<Sensor>& sensors);

/// Others for the same window, with that one, in order of rising cost.
std::vector<FrontEnd> front_ends_around(const FrontEnd& usual);

}  // namespace snug
