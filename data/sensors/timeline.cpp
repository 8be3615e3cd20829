#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <snug/data/io/folders.hpp>
#include <snug/data/sensors/timeline.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

constexpr std::size_t max_interpolated = 10;  // values in a row

struct TimeUnit {
  const char* name;
  double seconds;
  std::vector<std::string> words;
};

const TimeUnit& unit_of(const SensorColumn& time, double step) {
  static const std::array<TimeUnit, 6> units{
      {{"nanoseconds", 1e-9, {"ns", "nanos", "nanoseconds"}},
       {"microseconds", 1e-6, {"us", "usec", "micros", "microseconds"}},
       {"milliseconds", 1e-3, {"ms", "msec", "millis", "milliseconds"}},
       {"seconds", 1, {"s", "sec", "secs", "seconds"}},
       {"minutes", 60, {"min", "minutes"}},
       {"hours", 3600, {"h", "hours"}}}};
  const auto& [nano, micro, milli, second, minute, hour] = units;
  if (time.is_clock()) return second;
  if (time.name.find("\xC2\xB5s") != std::string::npos || time.name.find("\xCE\xBCs") != std::string::npos)
    return micro;
  for (const std::string& word : words_in_name(time.name)) {
    for (const TimeUnit& unit : units) {
      if (std::ranges::count(unit.words, word) > 0) return unit;
    }
  }
  // Times since 1970 tell their unit by their size, unless that gives an unlikely rate.
  const double first = *std::ranges::find_if(time.numbers, [](double own) { return !std::isnan(own); });
  for (const TimeUnit* unit : {&nano, &micro, &milli, &second}) {
    if (first * unit->seconds > 1e9 && first * unit->seconds < 4e9 && step * unit->seconds < 100)
      return *unit;
  }
  return step < 0.9 ? second : step <= 1000 ? milli : step < 1e6 ? micro : nano;
}

/// Fills in each short run of missing values of one sensor. Returns how many there were.
std::size_t interpolate(std::span<float> readings, std::size_t sensor, std::size_t sensors) {
  const std::size_t rows = readings.size() / sensors;
  const auto at = [&](std::size_t row) -> float& { return readings[row * sensors + sensor]; };
  std::size_t missing = 0;
  for (std::size_t first = 0, end = 0; first < rows; first = end + 1) {
    for (end = first; end < rows && std::isnan(at(end));) ++end;
    missing += end - first;
    if (end - first > max_interpolated || end - first == rows) continue;
    for (std::size_t row = first; row < end; ++row) {
      const float before = at(first > 0 ? first - 1 : end), after = at(end < rows ? end : first - 1);
      at(row) =
          std::lerp(before, after, static_cast<float>(row - first + 1) / static_cast<float>(end - first + 1));
    }
  }
  return missing;
}

/// Adds the rows from `first` to `end`, which have no gap in time.
void add_rows(Stretches& stretches, const std::vector<const SensorColumn*>& sensors, std::size_t first,
              std::size_t end, int run) {
  std::vector<float> readings;
  for (std::size_t row = first; row < end; ++row) {
    for (const SensorColumn* sensor : sensors) readings.push_back(static_cast<float>(sensor->numbers[row]));
  }
  for (std::size_t sensor = 0; sensor < sensors.size(); ++sensor)
    stretches.missing[sensor] += interpolate(readings, sensor, sensors.size());
  bool is_open = false;
  for (std::size_t row = first; row < end; ++row) {
    const auto values = std::span(readings).subspan((row - first) * sensors.size(), sensors.size());
    const bool was_open =
        std::exchange(is_open, std::ranges::none_of(values, [](float own) { return std::isnan(own); }));
    if (!is_open) continue;
    if (!was_open) stretches.all.push_back({row, run});
    stretches.all.back().readings.insert(stretches.all.back().readings.end(), values.begin(), values.end());
  }
}

void reverse_samples(std::vector<float>& readings, std::size_t sensors) {
  std::ranges::reverse(readings);
  for (std::size_t first = 0; first < readings.size(); first += sensors)
    std::ranges::reverse(std::span(readings).subspan(first, sensors));
}

}  // namespace

Timeline find_timeline(const SensorColumn* time, std::size_t rows) {
  constexpr double steps_in_gap = 3.5;
  Timeline timeline{.gap_before = std::vector<bool>(rows)};
  if (!time) return timeline;
  std::vector<double> steps(rows, NAN), forward, backward;
  for (std::size_t row = 1; row < rows; ++row) {
    steps[row] = time->numbers[row] - time->numbers[row - 1];
    if (std::abs(steps[row]) > 0) (steps[row] > 0 ? forward : backward).push_back(std::abs(steps[row]));
  }
  timeline.is_reversed = backward.size() > forward.size();
  if (timeline.is_reversed) forward = backward;
  if (forward.empty()) return timeline;

  // Readings may come in bursts, or share a coarse time. So a gap is measured against the longer steps, and
  // the rate against the mean.
  const double longest = steps_in_gap * quantile(forward, 0.95);
  double total = 0, count = 0;
  for (std::size_t row = 1; row < rows; ++row) {
    timeline.gap_before[row] = std::abs(steps[row]) > longest;
    if (std::abs(steps[row]) <= longest) total += steps[row], ++count;
  }
  const double step = std::abs(total) / count;
  if (!(step > 0)) return timeline;
  const TimeUnit& unit = unit_of(*time, step);
  timeline.rate = 1 / (step * unit.seconds);
  timeline.unit = unit.name;
  return timeline;
}

Stretches find_stretches(const std::vector<const SensorColumn*>& sensors, const ColumnRoles& roles,
                         const Timeline& timeline) {
  std::vector<const SensorColumn*> keys = roles.takes;
  keys.insert(keys.end(), {roles.label, roles.person, roles.split});
  std::erase(keys, nullptr);
  Stretches stretches{.missing = std::vector<std::size_t>(sensors.size())};
  const std::size_t rows = timeline.gap_before.size();
  int run = 0;
  for (std::size_t first = 0, end = 1; end <= rows; ++end) {
    const bool ends_run = end == rows || std::ranges::any_of(keys, [&](const SensorColumn* key) {
                            return !key->is_same_at(end, end - 1);
                          });
    if (!ends_run && !timeline.gap_before[end]) continue;
    add_rows(stretches, sensors, std::exchange(first, end), end, run);
    // Where the time starts again, so does a recording.
    const bool starts_again =
        !ends_run && (roles.time->numbers[end] < roles.time->numbers[end - 1]) != timeline.is_reversed;
    if (ends_run || starts_again) {
      ++run;
    } else {
      stretches.gaps.push_back(end);
    }
  }
  for (Stretch& stretch : stretches.all) {
    if (timeline.is_reversed) reverse_samples(stretch.readings, sensors.size());
  }
  return stretches;
}

}  // namespace snug
