// Which column of a table names the pictures, which gives their labels, and which their splits.
#pragma once

#include <snug/data/io/csv.hpp>
#include <snug/data/layout/label_table.hpp>

namespace snug {

struct TableColumns {
  CsvRow header;             // empty if the table has none
  std::vector<CsvRow> rows;  // those under the header, each with at least `width` cells
  std::size_t width = 0;

  std::size_t file = 0;
  std::optional<std::size_t> split;
  std::optional<Part> split_if_true;  // where that column is a flag, such as "is_valid"
  std::vector<std::size_t> labels;    // one column, or a column of 0 and 1 for each class (one-hot)
  bool is_one_hot = false;
  bool says_labels = false;  // as in LabelTable
};

/// 1 and 0, in the ways that spreadsheets and pandas write them. Nothing for any other text.
std::optional<bool> parse_flag(const std::string& cell);

/// Nothing if no column names pictures. Throws an InputError if the labels are in doubt.
std::optional<TableColumns> find_columns(const std::filesystem::path& file, const std::string& text,
                                         const NamesPicture& names_picture);

}  // namespace snug
