// Comma-separated values, through libcsv.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace snug {

using CsvRow = std::vector<std::string>;

/// The rows that are not blank, without the spaces around cells and without empty cells at their ends. If
/// `delimiter` is a space, several count as one. Throws an InputError for a table too large to hold.
std::vector<CsvRow> parse_csv(std::string_view text, char delimiter);
/// The same rows one at a time, so that they are never all held.
void for_each_csv_row(std::string_view text, char delimiter, const std::function<void(const CsvRow&)>& body);

}  // namespace snug
