// Whether a user's data is sound, a sensor's readings, or neither.
#pragma once

#include <filesystem>

namespace snug {

enum class SignalFiles { none, sound, sensors };

/// For a file or a folder, by the kind that most of its files are.
SignalFiles signal_files_in(const std::filesystem::path& path);

}  // namespace snug
