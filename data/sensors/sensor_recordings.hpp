#pragma once

#include <snug/data/signal/recordings.hpp>
#include <snug/data/signal/signal_options.hpp>

namespace snug {

/// Reads class folders of CSV files, or one or more CSV files with a column of labels. `encoding` is that of
/// `read_text`. The sensors get their names, and are not yet calibrated.
RecordingSet read_sensors(const std::filesystem::path& path, const SignalOptions& options,
                          const std::string& encoding, const ReadingLog& log);

/// The stretches of one file as `front_end` takes them, whatever their labels are.
std::vector<Recording> read_readings_for(const FrontEnd& front_end, const std::filesystem::path& file,
                                         const std::string& encoding, const ReadingLog& log);

}  // namespace snug
