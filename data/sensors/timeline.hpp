// The rate of a table's readings, and the unbroken stretches that its rows fall into.
#pragma once

#include <snug/data/sensors/column_roles.hpp>

namespace snug {

struct Timeline {
  double rate = 0;               // samples a second; 0 without a column of times
  const char* unit = "";         // of that column
  bool is_reversed = false;      // the latest row comes first
  std::vector<bool> gap_before;  // by row: over three usual steps have passed, or the time has gone back
};

/// The unit is the one in the column's name, or else the one that gives a likely rate.
Timeline find_timeline(const SensorColumn* time, std::size_t rows);

/// Rows that follow each other without a gap, and with one label, person, split and take.
struct Stretch {
  std::size_t first_row = 0;
  int run = 0;                  // stretches that only a gap parts have the same
  std::vector<float> readings;  // [sample][sensor], in the order of time
};

struct Stretches {
  std::vector<Stretch> all;
  std::vector<std::size_t> missing;  // values, by sensor
  std::vector<std::size_t> gaps;     // the row after each
};

/// A few missing values in a row are interpolated. More make a gap.
Stretches find_stretches(const std::vector<const SensorColumn*>& sensors, const ColumnRoles& roles,
                         const Timeline& timeline);

}  // namespace snug
