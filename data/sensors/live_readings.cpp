#include <algorithm>
#include <array>

#include <snug/data/io/csv.hpp>
#include <snug/data/sensors/cells.hpp>
#include <snug/data/sensors/live_readings.hpp>
#include <snug/data/sensors/sensor_table.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

CsvRow cells_of(std::string_view line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  for (const char delimiter : {'\t', ';', ',', ' '}) {
    const std::vector<CsvRow> rows = parse_csv(line, delimiter);
    if (!rows.empty() && rows[0].size() > 1) return rows[0];
  }
  return {std::string(line.substr(0, line.find('\r')))};
}

/// Where each sensor is among `cells`, if they are a header that names them all.
std::vector<std::size_t> places_in(const CsvRow& cells, const std::vector<Sensor>& sensors) {
  std::vector<std::size_t> places;
  for (const Sensor& sensor : sensors) {
    const auto found = std::ranges::find(cells, column_key(sensor.name), column_key);
    if (found == cells.end()) return {};
    places.push_back(found - cells.begin());
  }
  return places;
}

}  // namespace

void stream_readings(std::istream& input, const std::vector<Sensor>& sensors,
                     const std::function<void(std::span<const float>)>& on_sample) {
  constexpr int max_skipped = 100;
  std::vector<std::size_t> places;
  std::vector<float> sample;
  std::array<char, 1 << 14> line{};
  for (int skipped = 0; input.getline(line.data(), line.size());) {
    const CsvRow cells = cells_of(line.data());
    if (std::vector<std::size_t> named = places_in(cells, sensors); !named.empty()) places = std::move(named);
    sample.clear();
    const bool fits = !places.empty() || cells.size() == sensors.size() || cells.size() == sensors.size() + 1;
    for (std::size_t i = 0; fits && i < sensors.size(); ++i) {
      const std::size_t place = places.empty() ? cells.size() - sensors.size() + i : places[i];
      if (const std::optional<double> reading =
              place < cells.size() ? parse_reading(cells[place]) : std::nullopt)
        sample.push_back(static_cast<float>(*reading));
    }
    if (sample.size() == sensors.size()) {
      on_sample(sample);
      skipped = 0;
    } else if (++skipped == max_skipped) {
      fail<InputError>(max_skipped, " lines in a row do not hold the model's ", sensors.size(), " readings");
    }
  }
  if (!input.eof()) fail<InputError>("a line is over ", line.size(), " bytes long");
}

}  // namespace snug
