#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include <fmt/format.h>

#include <snug/data/io/folders.hpp>
#include <snug/data/io/text_file.hpp>
#include <snug/data/sensors/cells.hpp>
#include <snug/data/sensors/sensor_table.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr std::size_t head_bytes = 1 << 16, head_rows = 200;  // from which the dialect is told
constexpr std::size_t max_table_bytes = 500'000'000, max_table_cells = 50'000'000, max_columns = 1024;
constexpr std::size_t max_words = 100'000;  // of a column; the others count as one

bool is_reading(const std::string& cell) { return parse_reading(cell).has_value(); }
/// A spreadsheet's errors, such as #DIV/0!, begin alike.
bool is_comment(const CsvRow& row) {
  return row[0].starts_with('#') && !is_missing_value(row[0]) && !row[0].ends_with('!') &&
         !row[0].ends_with('?');
}

std::vector<CsvRow> first_rows(std::string_view text, char delimiter) {
  std::size_t end = 0;
  for (std::size_t row = 0; row < head_rows && end < std::min(text.size(), head_bytes); ++row)
    end = std::min(text.find_first_of("\r\n", text.find_first_not_of("\r\n", end)), text.size());
  return parse_csv(text.substr(0, std::min(end, 2 * head_bytes)), delimiter);
}

/// The width that most rows with numbers have, or 0 if no row has any.
std::size_t usual_width(const std::vector<CsvRow>& rows) {
  std::map<std::size_t, int, std::greater<>> counts{{0, 0}};
  for (const CsvRow& row : rows) {
    if (!is_comment(row) && std::ranges::any_of(row, is_reading)) ++counts[row.size()];
  }
  const auto usual = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return 4 * usual->second >= std::ssize(rows) ? usual->first : 0;
}

/// pandas names columns 0, 1, 2 and so on, after any index.
bool counts_columns(const CsvRow& row) {
  const std::size_t first = row[0].empty() ? 1 : 0;
  for (std::size_t i = first; i < row.size(); ++i) {
    if (is_reading(row[i]) && row[i] != std::to_string(i - first)) return false;
  }
  return std::ranges::count_if(row, is_reading) >= 3;
}

/// The first row with numbers in most of the columns that have them.
std::size_t first_row_of_readings(const std::vector<CsvRow>& rows, std::size_t width) {
  std::vector<std::size_t> numbers(width);
  for (const CsvRow& row : rows) {
    for (std::size_t i = 0; i < std::min(width, row.size()); ++i) numbers[i] += is_reading(row[i]) ? 1 : 0;
  }
  const std::size_t most = std::ranges::max(numbers);
  const auto holds_readings = [&](const CsvRow& row) {
    int readings = 0, words = 0;
    for (std::size_t i = 0; i < std::min(width, row.size()); ++i) {
      if (2 * numbers[i] > most && !is_missing_value(row[i]))
        ++(is_reading(row[i]) || parse_clock(row[i]) ? readings : words);
    }
    return !is_comment(row) && 2 * row.size() > width && readings > words;
  };
  const auto from = rows.begin() + (counts_columns(rows[0]) ? 1 : 0);
  return std::find_if(from, rows.end(), holds_readings) - rows.begin();
}

/// The last row before the readings that is wide enough, unless that gives units under another.
CsvRow header_before(const std::vector<CsvRow>& rows, const TableDialect& dialect) {
  const auto is_unit = [](const std::string& cell) {
    static const std::set<std::string> units{"",   "s",   "sec", "ms", "us", "ns",  "g",
                                             "mg", "dps", "ut",  "v",  "mv", "deg", "hz"};
    return units.contains(lower_case(cell)) || cell.starts_with('(') || cell.starts_with('[') ||
           cell.find('/') != std::string::npos;
  };
  CsvRow header;
  for (const CsvRow& row : std::span(rows).first(dialect.first_row)) {
    const bool is_wide =
        row.size() >= dialect.width || (row.size() + 1 == dialect.width && dialect.width > 3);
    const bool has_names = counts_columns(row) || std::ranges::none_of(row, is_reading);
    if (!is_wide || !has_names) continue;
    // Names differ from each other, and units seldom do.
    const bool gives_units = 2 * std::ranges::count_if(row, is_unit) > std::ssize(row) ||
                             std::set(row.begin(), row.end()).size() < row.size();
    if (header.empty() || !gives_units) header = row;
  }
  if (header.empty()) return header;
  header[0].erase(0, header[0].find_first_not_of("#%/ "));
  if (header[0].empty() && header.size() > dialect.width) header.erase(header.begin());  // "# x y z"
  return header;
}

class TableBuilder {
 public:
  explicit TableBuilder(const TableDialect& dialect)
      : dialect_(dialect), indices_(std::max(dialect.width, dialect.header.size())) {
    if (indices_.size() > max_columns)
      fail<InputError>(indices_.size(), " columns are over the limit of ", max_columns,
                       "; give each sample a row, and each sensor a column");
    table_.has_header = !dialect.header.empty();
    // R leaves the first column, its row numbers, without a name.
    const std::size_t unnamed = table_.has_header ? indices_.size() - dialect.header.size() : indices_.size();
    for (std::size_t i = 0; i < indices_.size(); ++i) {
      std::string name = i < unnamed ? "" : dialect.header[i - unnamed];
      name.erase(name.find_last_not_of(",; ") + 1);
      name = composed_name(name).value_or(name);
      const bool is_taken = std::ranges::any_of(
          table_.columns, [&](const SensorColumn& own) { return column_key(own.name) == column_key(name); });
      table_.columns.push_back({name.empty() ? fmt::format("column {}", i + 1)
                                : is_taken   ? fmt::format("{} {}", name, i + 1)
                                             : name});
    }
  }

  void add(const CsvRow& row) {
    if (rows_seen_++ < dialect_.first_row || is_comment(row) || row == dialect_.header) return;
    const std::size_t width = table_.columns.size();
    if (row.size() == 1 && width > 2 && !is_reading(row[0]) && !parse_clock(row[0])) return;  // a remark
    if (++table_.rows * width > max_table_cells)
      fail<InputError>("over the limit of ", max_table_cells / 1'000'000, " million cells");
    table_.overlong_rows += row.size() > width ? 1 : 0;
    for (std::size_t i = 0; i < width; ++i)
      add_cell(i, i < row.size() && row.size() <= width ? std::string_view(row[i]) : "");
  }

  SensorTable finish() { return std::move(table_); }

 private:
  void add_cell(std::size_t index, std::string_view cell) {
    SensorColumn& column = table_.columns[index];
    std::optional<double> number = parse_reading(cell);
    if (!number) {
      number = parse_clock(cell);
      column.clock_count += number ? 1 : 0;
    }
    column.numbers.push_back(number.value_or(NAN));
    column.number_count += number ? 1 : 0;
    if (number || cell.empty()) return;

    column.text_count += is_missing_value(cell) ? 0 : 1;
    const std::string word(column.words.size() < max_words ? cell : "...");
    const std::string composed = composed_name(word).value_or(word);
    const auto [entry, is_new] =
        indices_[index].try_emplace(lower_case(composed), static_cast<int>(column.words.size()));
    if (is_new) column.words.push_back(composed);
    column.word_indices.resize(table_.rows, -1);
    column.word_indices.back() = entry->second;
  }

  const TableDialect& dialect_;
  std::vector<std::unordered_map<std::string, int>> indices_;  // of each column's words
  SensorTable table_;
  std::size_t rows_seen_ = 0;
};

int word_index_at(const SensorColumn& column, std::size_t row) {
  return row < column.word_indices.size() ? column.word_indices[row] : -1;
}

}  // namespace

std::string column_key(const std::string& name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
  return key;
}

std::string SensorColumn::text_at(std::size_t row) const {
  if (const int index = word_index_at(*this, row); index >= 0) return words[index];
  return std::isnan(numbers[row]) ? "" : fmt::format("{}", numbers[row]);
}

bool SensorColumn::is_same_at(std::size_t row, std::size_t other) const {
  return numbers[row] == numbers[other] || (std::isnan(numbers[row]) && std::isnan(numbers[other]) &&
                                            word_index_at(*this, row) == word_index_at(*this, other));
}

std::optional<TableDialect> find_dialect(std::string_view text) {
  // Commas come late, since they may stand before decimals. The last is for a single column.
  for (const char delimiter : {'\t', ';', '|', ',', ' ', '\a'}) {
    const std::vector<CsvRow> rows = first_rows(text, delimiter);
    TableDialect dialect{.delimiter = delimiter, .width = usual_width(rows)};
    if (dialect.width < (delimiter == '\a' ? 1U : 2U)) continue;
    dialect.first_row = first_row_of_readings(rows, dialect.width);
    if (dialect.first_row == rows.size()) continue;
    dialect.header = header_before(rows, dialect);
    // One name over pairs of whole numbers: those are one column, with a comma before its decimals.
    const bool has_decimal_commas = delimiter == ',' && dialect.width == 2 && dialect.first_row == 1 &&
                                    rows[0].size() == 1 && !is_comment(rows[0]) &&
                                    rows[1].back().find('.') == std::string::npos;
    if (!has_decimal_commas) return dialect;
  }
  return std::nullopt;
}

SensorTable parse_sensor_table(std::string_view text) {
  const std::optional<TableDialect> dialect = find_dialect(text);
  if (!dialect) fail<InputError>("it holds no rows of numbers");
  TableBuilder builder(*dialect);
  for_each_csv_row(text, dialect->delimiter, [&](const CsvRow& row) { builder.add(row); });
  return builder.finish();
}

SensorTable read_sensor_table(const std::filesystem::path& file, const std::string& encoding) {
  if (std::error_code absent; file_size(file, absent) > max_table_bytes && !absent)
    fail<InputError>(file.string(), ": over the limit of ", max_table_bytes / 1'000'000, " MB");
  const std::string text = read_text(file, encoding);
  try {
    return parse_sensor_table(text);
  } catch (const InputError& error) {
    fail<InputError>(file.string(), ": ", error.what());
  }
}

bool is_sensor_name(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension()), stem = lower_case(file.stem());
  return (extension == ".csv" || extension == ".tsv") && stem != "labels" && stem != "metadata";
}

bool starts_as_readings(const std::filesystem::path& file) {
  if (std::error_code absent; !is_regular_file(file, absent)) return false;
  std::string start(head_bytes, '\0');
  start.resize(std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  std::erase_if(start, [](char c) {
    return static_cast<signed char>(c) <= 0;
  });  // digits are ASCII in UTF-16 too, but for zeros
  const std::optional<TableDialect> dialect = find_dialect(start);
  if (!dialect) return false;
  const CsvRow row = first_rows(start, dialect->delimiter)[dialect->first_row];
  const auto is_prose = [](const std::string& cell) {
    return cell.size() > 40 || std::ranges::count(cell, ' ') > 3;
  };
  const auto numbers = std::ranges::count_if(row, is_reading);
  return 3 * numbers >= std::ssize(row) && (numbers > 3 || std::ranges::none_of(row, is_prose));
}

}  // namespace snug
