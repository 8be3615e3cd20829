// Which columns of a table are sensors, and which give times, labels, people and so on.
#pragma once

#include <snug/data/sensors/sensor_table.hpp>
#include <snug/data/signal/signal_options.hpp>

namespace snug {

/// They point into the table, and are null where it has no such column.
struct ColumnRoles {
  const SensorColumn *time = nullptr, *label = nullptr, *person = nullptr, *split = nullptr;
  std::vector<const SensorColumn*> takes;    // they number the recordings, as "trial" does
  std::vector<const SensorColumn*> sensors;  // all other columns of numbers
  std::vector<const SensorColumn*> text;     // all other columns
};

/// By the columns' names and values, and by the user's `--label` and `--group`. If it `needs_label`, a lone
/// column of text will do for that. Throws an InputError if `--label` names no column.
ColumnRoles find_roles(const SensorTable& table, const SignalOptions& options, bool needs_label);

/// The columns of `sensors`, in that order: by name, or by position where either has no names. Throws an
/// InputError that names one which is absent.
std::vector<const SensorColumn*> columns_for(const std::vector<Sensor>& sensors, const SensorTable& table,
                                             const ColumnRoles& roles);

}  // namespace snug
