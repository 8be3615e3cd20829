#include <algorithm>
#include <functional>

#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/sensors/sensor_table.hpp>
#include <snug/data/signal/recording_files.hpp>
#include <snug/data/sound/sound_file.hpp>

namespace snug {

SignalFiles signal_files_in(const std::filesystem::path& path) {
  constexpr std::size_t tables_to_try = 5;
  std::error_code absent;
  std::vector<std::filesystem::path> files =
      is_directory(path, absent) ? visible_files(path) : std::vector{path};
  const auto pictures = std::ranges::count_if(files, is_picture_name),
             sounds = std::ranges::count_if(files, is_sound_name);
  const auto texts = std::ranges::count(files, ".txt", &std::filesystem::path::extension);
  std::erase_if(files, std::not_fn(is_sensor_name));
  // A sound may have a transcript or a table beside it, and a picture a table of boxes.
  if (sounds > pictures && 2 * sounds > std::max(std::ssize(files), texts)) return SignalFiles::sound;
  if (std::ssize(files) <= pictures || 3 * std::ssize(files) < texts) return SignalFiles::none;
  files.resize(std::min(files.size(), tables_to_try));
  return std::ranges::any_of(files, starts_as_readings) ? SignalFiles::sensors : SignalFiles::none;
}

}  // namespace snug
