// From one file of readings to its recordings, with all that is to be said about it.
#pragma once

#include <map>
#include <memory>
#include <set>

#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/sensors/timeline.hpp>
#include <snug/data/signal/recordings.hpp>

namespace snug {

struct SensorFile {
  PhotoFile place;
  std::unique_ptr<SensorTable> table;  // which `roles` point into
  ColumnRoles roles;
  Timeline timeline;
};

/// Throws an InputError that names the file.
SensorFile read_sensor_file(const PhotoFile& place, const std::string& encoding, const SignalOptions& options,
                            bool needs_label);

bool changes_within_stretch(const SensorColumn& column, const SensorFile& file);

/// The faults of many files, gathered into one warning for each kind.
struct Remarks {
  explicit Remarks(std::filesystem::path folder) : root(std::move(folder)) {}

  /// How many there are of something, and where the first is.
  struct Tally {
    std::size_t count = 0;
    std::string first;

    void add(std::size_t more, const std::string& where) {
      if (count == 0) first = where;
      count += more;
    }
  };

  void tell(const ReadingLog& log) const;

  std::filesystem::path root;  // files are named from here on
  Tally gaps, overlong_rows, resampled_files;
  std::map<std::string, Tally> missing;  // by column
  std::set<std::string> text_columns;
  std::size_t unlabelled_rows = 0;
};

/// Each stretch of `file`, with its readings moved into a recording of `sensors` at `rate`. That still lacks
/// its label and its source. Throws an InputError if a sensor is absent.
std::vector<std::pair<Stretch, Recording>> recordings_in(const SensorFile& file,
                                                         const std::vector<Sensor>& sensors, double rate,
                                                         Remarks& remarks);

}  // namespace snug
