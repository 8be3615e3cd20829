#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/data/sensors/sensor_files.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

SensorFile read_sensor_file(const PhotoFile& place, const std::string& encoding, const SignalOptions& options,
                            bool needs_label) {
  SensorFile file{place, std::make_unique<SensorTable>(read_sensor_table(place.path, encoding))};
  try {
    file.roles = find_roles(*file.table, options, needs_label);
  } catch (const InputError& error) {
    fail<InputError>(place.path.string(), ": ", error.what());
  }
  file.timeline = find_timeline(file.roles.time, file.table->rows);
  return file;
}

bool changes_within_stretch(const SensorColumn& column, const SensorFile& file) {
  const auto changes = [](const Stretch& own) {
    return std::ranges::adjacent_find(own.readings, std::not_equal_to()) != own.readings.end();
  };
  return std::ranges::any_of(find_stretches({&column}, file.roles, file.timeline).all, changes);
}

void Remarks::tell(const ReadingLog& log) const {
  if (!text_columns.empty())
    log.warn(
        fmt::format("Left out the columns that are not numbers: '{}'.", fmt::join(text_columns, "', '")));
  if (overlong_rows.count > 0)
    log.warn(fmt::format("Rows with more cells than there are columns count as missing: {}, the first in {}.",
                         overlong_rows.count, overlong_rows.first));
  for (const auto& [column, tally] : missing)
    log.warn(
        fmt::format("Missing values in the column '{}': {}, the first in {}. A few in a row are "
                    "interpolated, and more are cut out.",
                    column, tally.count, tally.first));
  if (gaps.count > 0)
    log.warn(
        fmt::format("Gaps in time: {}, the first in {}. No window crosses one.", gaps.count, gaps.first));
  if (resampled_files.count > 0)
    log.warn(fmt::format("Files at another rate, which were resampled: {}, such as {}.",
                         resampled_files.count, resampled_files.first));
  if (unlabelled_rows > 0) log.warn(fmt::format("Left out {} rows without a label.", unlabelled_rows));
}

std::vector<std::pair<Stretch, Recording>> recordings_in(const SensorFile& file,
                                                         const std::vector<Sensor>& sensors, double rate,
                                                         Remarks& remarks) {
  constexpr double same_rate = 0.05;  // within this share, which a board's clock may be off by
  const std::vector<const SensorColumn*> columns = columns_for(sensors, *file.table, file.roles);
  const std::string name =
      remarks.root.empty() ? file.place.path : file.place.path.lexically_relative(remarks.root);
  Stretches stretches = find_stretches(columns, file.roles, file.timeline);
  const auto at_row = [&](std::size_t row) { return fmt::format("{} at reading {}", name, row + 1); };

  for (const SensorColumn* column : file.roles.text) remarks.text_columns.insert(column->name);
  remarks.overlong_rows.add(file.table->overlong_rows, name);
  if (!stretches.gaps.empty()) remarks.gaps.add(stretches.gaps.size(), at_row(stretches.gaps[0]));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (stretches.missing[i] == 0) continue;
    const std::vector<double>& numbers = columns[i]->numbers;
    const auto first = std::ranges::find_if(numbers, [](double own) { return std::isnan(own); });
    remarks.missing[sensors[i].name].add(stretches.missing[i], at_row(first - numbers.begin()));
  }
  const double ratio = rate > 0 && file.timeline.rate > 0 ? rate / file.timeline.rate : 1;
  const bool resamples = std::abs(ratio - 1) > same_rate;
  if (resamples) remarks.resampled_files.add(1, fmt::format("{} at {:.3g} Hz", name, file.timeline.rate));

  std::vector<std::pair<Stretch, Recording>> recordings;
  for (Stretch& stretch : stretches.all) {
    Recording recording{
        .file = name,
        .start = std::llround(static_cast<double>(stretch.first_row) * (resamples ? ratio : 1)),
        .readings = std::move(stretch.readings)};
    std::vector<float>& readings = recording.readings;
    recording.fingerprint =
        fingerprint({reinterpret_cast<const char*>(readings.data()), readings.size() * sizeof(float)});
    if (resamples) readings = resampled_readings(readings, static_cast<int>(sensors.size()), ratio);
    recordings.emplace_back(Stretch{stretch.first_row, stretch.run}, std::move(recording));
  }
  return recordings;
}

}  // namespace snug
