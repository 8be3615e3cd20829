#pragma once

#include <snug/data/signal/recordings.hpp>
#include <snug/data/signal/signal_options.hpp>

namespace snug {

/// Reads a folder that is laid out as photos are, at 16 kHz or else at 8 kHz if the files have no more.
/// `encoding` is that of any table of labels. Files that cannot be read are named and left out.
RecordingSet read_sounds(const std::filesystem::path& folder, const SignalOptions& options,
                         const std::string& encoding, const ReadingLog& log);

}  // namespace snug
