#include <algorithm>
#include <map>
#include <set>

#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/layout/table_columns.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

using Columns = std::vector<std::size_t>;
using Names = std::vector<std::string_view>;

// The usual names of columns, as `key_of` gives them. Among labels, the earlier is preferred.
const Names file_names{"file",    "filename", "filenames", "fname",     "filepath",  "filepaths",
                       "path",    "image",    "images",    "imagename", "imagepath", "imagefile",
                       "imageid", "img",      "imgname",   "imgpath",   "id"};
const Names label_names{"labelname", "classname",  "label",   "labels", "class",
                        "classes",   "classlabel", "labelid", "classid"};
const Names possible_label_names{"category", "target", "species", "breed",      "diagnosis",
                                 "dx",       "tag",    "tags",    "categoryid", "type"};
const Names split_names{"split", "set", "subset", "dataset", "partition", "usage", "phase"};
const Names box_names{"xmin", "x1", "xcenter", "bbox", "bboxx", "box", "boxes"};

/// Only the letters and digits, in lower case, so that "File Name" is "file_name".
std::string key_of(const std::string& name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.' || c == '#'; });
  return key;
}

bool is_among(const std::string& name, const Names& names) {
  return std::ranges::count(names, key_of(name)) > 0;
}

/// How many different pictures each column names, in up to about 1,000 rows from all along the table.
std::vector<std::size_t> count_named_pictures(const std::vector<CsvRow>& rows,
                                              const NamesPicture& names_picture) {
  std::vector<std::set<std::string_view>> named;
  for (std::size_t i = 0; i < rows.size(); i += rows.size() / 1000 + 1) {
    if (rows[i].size() > named.size()) named.resize(rows[i].size());
    for (std::size_t column = 0; column < rows[i].size() && rows[i].size() >= 2; ++column) {
      if (const std::string& cell = rows[i][column]; is_picture_name(cell) || names_picture(cell))
        named[column].insert(cell);
    }
  }
  std::vector<std::size_t> counts(named.size());
  std::ranges::transform(named, counts.begin(), [](const auto& cells) { return cells.size(); });
  return counts;
}

/// The rows under the delimiter with which a column names the most pictures. None if no column does.
std::vector<CsvRow> parse_with_best_delimiter(const std::string& text, const NamesPicture& names_picture) {
  std::vector<CsvRow> best;
  std::size_t max_named = 0;
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    if (text.find(delimiter) == std::string::npos || (delimiter == ' ' && !best.empty())) continue;
    std::vector<CsvRow> rows = parse_csv(text, delimiter);
    const std::vector<std::size_t> counts = count_named_pictures(rows, names_picture);
    if (counts.empty() || std::ranges::max(counts) <= max_named) continue;
    max_named = std::ranges::max(counts);
    best = std::move(rows);
  }
  return best;
}

/// Takes the header, and any title above it, off the rows.
void take_header(TableColumns& table, const NamesPicture& names_picture) {
  const auto is_known = [](const std::string& cell) {
    return is_among(cell, file_names) || is_among(cell, label_names);
  };
  const auto is_file = [](const std::string& cell) { return is_picture_name(cell); };
  auto header = table.rows.end(), row = table.rows.begin();
  for (; row != table.rows.end() && std::ranges::none_of(*row, is_file); ++row) {
    if (row->size() >= 2 && std::ranges::any_of(*row, is_known)) {
      header = row;
      break;
    }
    if (std::ranges::any_of(*row, names_picture)) break;
    // Names in another language. Among several such rows, the others are ids without a picture, or titles.
    if (row->size() >= 2 && (header == table.rows.end() || row->size() > header->size())) header = row;
  }
  // An id without a picture is no header: its label comes again further down.
  const auto repeats_label = [&](const CsvRow& own) {
    return own != *header && own.size() == header->size() && own.back() == header->back();
  };
  if (header != table.rows.end() && header != row && std::any_of(row, table.rows.end(), repeats_label)) {
    row = header;
    header = table.rows.end();
  }
  if (header != table.rows.end()) table.header = *header;
  table.rows.erase(table.rows.begin(), header != table.rows.end() ? header + 1 : row);
  std::erase_if(table.rows, [&](const CsvRow& own) { return own == table.header; });  // of joined tables

  std::map<std::size_t, std::size_t> rows_by_width;
  for (const CsvRow& own : table.rows) rows_by_width[own.size()] += own.size() >= 2;
  table.width = table.header.size();
  if (table.header.empty() && !table.rows.empty())
    table.width =
        std::ranges::max_element(rows_by_width, {}, [](const auto& entry) { return entry.second; })->first;
  constexpr std::size_t max_padded_cells = 10'000'000;
  if (table.width > max_padded_cells / (table.rows.size() + 1)) fail<InputError>("it has too many columns");
  for (CsvRow& own : table.rows) own.resize(std::max(own.size(), table.width));
}

class ColumnChooser {
 public:
  explicit ColumnChooser(TableColumns& table) : table_(table) {
    for (std::size_t column = 0; column < table.width; ++column) free_.push_back(column);
  }

  /// Row numbers and labels may happen to be names of pictures too, so a column's name and extensions count
  /// first.
  bool choose_file(const NamesPicture& names_picture) {
    std::vector<std::size_t> counts = count_named_pictures(table_.rows, names_picture);
    counts.resize(table_.width);
    std::erase_if(free_, [&](std::size_t column) {
      return std::ranges::all_of(table_.rows, [&](const CsvRow& row) { return row[column].empty(); });
    });
    if (free_.empty()) return false;
    table_.file = std::ranges::max(free_, {}, [&](std::size_t column) {
      const bool is_named = counts[column] > 0 && is_among(name(column), file_names);
      return std::tuple(counts[column] > 0 && is_picture_name(table_.rows[0][column]), is_named,
                        counts[column] > 0 && !is_row_number(column), counts[column]);
    });
    std::erase_if(free_, [&](std::size_t column) { return column == table_.file || is_row_number(column); });
    for (const CsvRow& row : table_.rows) {
      if (is_picture_name(row[table_.file]) || names_picture(row[table_.file])) rows_.push_back(&row);
    }
    return counts[table_.file] > 0;
  }

  void choose_split() {
    const auto is_split = [](const std::string& cell) { return part_named(cell).has_value(); };
    for (const std::size_t column : free_) {
      const std::string key = key_of(name(column));
      if (key.starts_with("is") && all_cells(column, parse_flag))
        table_.split_if_true = part_named(key.substr(2));
      const auto has_split = [&](const CsvRow& row) { return is_split(row[column]); };
      if (table_.split_if_true || key == "split" ||
          (is_among(key, split_names) && std::ranges::any_of(table_.rows, has_split)) ||
          (!is_among(key, label_names) && all_cells(column, is_split))) {
        table_.split = column;
        break;
      }
    }
    if (table_.split) std::erase(free_, *table_.split);
  }

  void choose_labels(const std::string& file_name) {
    const auto is_flag_column = [&](std::size_t column) { return all_cells(column, parse_flag); };
    const Columns certain = named(label_names), possible = named(possible_label_names);
    const bool all_flags =
        !table_.header.empty() && !free_.empty() && std::ranges::all_of(free_, is_flag_column);
    table_.is_one_hot = all_flags && (file_name == "_classes.csv" || (free_.size() >= 2 && certain.empty()));
    table_.says_labels = table_.is_one_hot || !certain.empty() || table_.header.empty();
    if (table_.is_one_hot) {
      table_.labels = free_;
      return;
    }
    if (const Columns boxes = named(box_names); !boxes.empty())
      fail<InputError>("it holds boxes for detection (column '", name(boxes[0]),
                       "'), and snug classifies whole pictures");
    if (free_.empty()) fail<InputError>("it has no column of labels");
    // Tiny ImageNet's has no header, and the object's box after the label.
    const bool first_is_label = free_.size() == 1 || file_name == "val_annotations.txt";
    const Columns candidates = !certain.empty()    ? certain
                               : !possible.empty() ? possible
                               : first_is_label    ? Columns{free_[0]}
                                                   : free_;
    const auto is_equivalent = [&](std::size_t other) { return is_one_to_one(candidates[0], other); };
    if (!std::ranges::all_of(candidates, is_equivalent) || (certain.empty() && candidates.size() > 1))
      fail<InputError>("any of its columns ", listed(candidates),
                       " could hold the labels; call only that one 'label' in its first line, or give each "
                       "class a column of 0 and 1 and have no others");
    table_.labels = {candidates[0]};
  }

 private:
  std::string name(std::size_t column) const { return table_.header.empty() ? "" : table_.header[column]; }

  /// Whether `test` holds for each cell of the column that is not empty.
  template <class Test>
  bool all_cells(std::size_t column, const Test& test) const {
    return std::ranges::all_of(
        rows_, [&](const CsvRow* row) { return (*row)[column].empty() || test((*row)[column]); });
  }

  /// As pandas and R write one before the other columns.
  bool is_row_number(std::size_t column) const {
    const std::string key = key_of(name(column));
    return !table_.header.empty() && column == 0 && (key.empty() || key == "index" || key == "unnamed:0");
  }

  Columns named(const Names& names) const {
    Columns columns;
    for (const std::string_view wanted : names)
      std::ranges::copy_if(free_, std::back_inserter(columns),
                           [&](std::size_t column) { return key_of(name(column)) == wanted; });
    return columns;
  }

  /// Whether two columns divide the rows alike, as a class's name and its number do.
  bool is_one_to_one(std::size_t a, std::size_t b) const {
    std::map<std::string_view, std::string_view> forward, backward;
    return std::ranges::all_of(table_.rows, [&](const CsvRow& row) {
      return forward.emplace(row[a], row[b]).first->second == row[b] &&
             backward.emplace(row[b], row[a]).first->second == row[a];
    });
  }

  std::string listed(const Columns& columns) const {
    constexpr std::size_t max_listed = 8;
    std::string text;
    for (std::size_t i = 0; i < std::min(columns.size(), max_listed); ++i)
      text += (i > 0 ? ", " : "") +
              (table_.header.empty() ? std::to_string(columns[i] + 1) : "'" + name(columns[i]) + "'");
    return columns.size() > max_listed ? text + ", ..." : text;
  }

  TableColumns& table_;
  std::vector<const CsvRow*> rows_;  // those about pictures, without any row of totals or units
  Columns free_;                     // those that have no role yet
};

}  // namespace

std::optional<bool> parse_flag(const std::string& cell) {
  const std::string text = lower_case(cell);
  if (text == "1" || text == "1.0" || text == "true") return true;
  return text == "0" || text == "0.0" || text == "false" ? std::optional(false) : std::nullopt;
}

std::optional<TableColumns> find_columns(const std::filesystem::path& file, const std::string& text,
                                         const NamesPicture& names_picture) {
  TableColumns table{.rows = parse_with_best_delimiter(text, names_picture)};
  take_header(table, names_picture);
  ColumnChooser chooser(table);
  if (!chooser.choose_file(names_picture)) return std::nullopt;
  chooser.choose_split();
  chooser.choose_labels(lower_case(file.filename()));
  return table;
}

}  // namespace snug
