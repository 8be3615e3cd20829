// A CSV file of readings, as columns.
#pragma once

#include <filesystem>
#include <optional>

#include <snug/data/io/csv.hpp>

namespace snug {

/// The same for names that differ only in case and punctuation, as "acc_x" and "Acc X" do.
std::string column_key(const std::string& name);

struct SensorColumn {
  std::string name;             // "column 3" where the file gives none
  std::vector<double> numbers;  // by row, and NaN where a cell is none; a time of day is in seconds
  /// By row, an index into `words` where a cell is text, and -1 elsewhere. It ends with the last such cell.
  std::vector<int> word_indices;
  std::vector<std::string> words;
  std::size_t number_count = 0, clock_count = 0, text_count = 0;  // the last without missing values

  bool is_numeric() const { return number_count > text_count; }
  bool is_clock() const { return 2 * clock_count > number_count; }
  /// The cell as text. "7.0" and "07" are "7".
  std::string text_at(std::size_t row) const;
  bool is_same_at(std::size_t row, std::size_t other) const;
};

struct SensorTable {
  std::vector<SensorColumn> columns;
  bool has_header = false;
  std::size_t rows = 0;
  std::size_t overlong_rows = 0;  // with more cells than there are columns; all of them count as missing
};

/// How a table is written.
struct TableDialect {
  char delimiter = ',';
  std::size_t first_row = 0;  // of readings, after any notes, the header and a line of units
  std::size_t width = 0;
  CsvRow header;  // empty if there is none
};

/// From the first lines of `text`. Nothing unless rows of numbers follow.
std::optional<TableDialect> find_dialect(std::string_view text);

/// Throws an InputError if `text` holds no such table, or one that is too large.
SensorTable parse_sensor_table(std::string_view text);
/// The same for a file, with the `encoding` of `read_text`.
SensorTable read_sensor_table(const std::filesystem::path& file, const std::string& encoding);

/// By its extension. A "labels.csv" is not one.
bool is_sensor_name(const std::filesystem::path& file);

/// Whether a file begins as a table that is mostly numbers.
bool starts_as_readings(const std::filesystem::path& file);

}  // namespace snug
