// Tables that give pictures their labels: CSV in its usual forms, and Edge Impulse's info.labels.
#pragma once

#include <functional>

#include <snug/data/io/folders.hpp>

namespace snug {

/// Why a picture that a table lists is of no use.
enum class RowFault { none, several_labels, unknown_split, contradicted };

struct LabelRow {
  std::string file;          // as the table has it: a path, a name, or a name without its extension
  std::string label;         // in NFC; empty if the row has none
  std::optional<Part> part;  // by a column of splits
  RowFault fault = RowFault::none;
};

struct LabelTable {
  std::vector<LabelRow> rows;
  bool says_labels = false;  // its name or a column's says so, where "category" or "owner" leaves it open
};

/// Whether a file may be such a table, by its name. Predictions and sample submissions only look like one.
bool is_label_table_name(const std::filesystem::path& file);

/// Whether a cell is the name of a picture in the data set.
using NamesPicture = std::function<bool(const std::string& cell)>;

/// `text` is that of `file`. The table has no rows if it is not about pictures. Throws an InputError if it
/// is, but does not give each one class beyond doubt.
LabelTable parse_label_table(const std::filesystem::path& file, const std::string& text,
                             const NamesPicture& names_picture);

}  // namespace snug
