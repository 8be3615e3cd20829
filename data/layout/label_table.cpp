#include <algorithm>
#include <cstdlib>
#include <set>

#include <nlohmann/json.hpp>

#include <snug/data/layout/label_table.hpp>
#include <snug/data/layout/table_columns.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr const char* edge_impulse_file = "info.labels";

bool contains_any(const std::string& text, std::initializer_list<const char*> parts) {
  return std::ranges::any_of(parts, [&](const char* part) { return text.find(part) != std::string::npos; });
}

bool name_says_labels(const std::string& name) {
  return contains_any(name, {"label", "class", "annot", "truth"});
}

/// Empty for the ways in which tools write that there is none. pandas writes 7 as 7.0 in a column with gaps.
std::string label_from(const std::string& cell) {
  static const std::set<std::string> missing{"n/a", "#n/a", "nan", "null", "?", "unlabeled", "unlabelled"};
  if (cell.ends_with(".0") && cell.find_first_not_of("0123456789") == cell.size() - 2)
    return cell.substr(0, cell.size() - 2);
  return cell == "NA" || missing.contains(lower_case(cell)) ? "" : composed_name(cell).value_or(cell);
}

void set_part(LabelRow& row, const std::string& split) {
  row.part = part_named(split);
  if (!row.part && !split.empty()) row.part = part_in_name(split);
  if (!row.part && !split.empty()) row.fault = RowFault::unknown_split;
}

/// {"files": [{"path": "a.jpg", "category": "training", "label": {"type": "label", "label": "cat"}}, ...]}
LabelTable parse_edge_impulse(const std::string& text) try {
  LabelTable table{.says_labels = true};
  const nlohmann::json info = nlohmann::json::parse(text);
  for (const nlohmann::json& file : info.at("files")) {
    if (file.contains("boundingBoxes") && !file["boundingBoxes"].empty())
      fail<InputError>("it holds boxes for detection, and snug classifies whole pictures");
    LabelRow& row = table.rows.emplace_back(LabelRow{file.at("path").get<std::string>()});
    const nlohmann::json& label = file.at("label");
    if (label.contains("label")) row.label = label_from(label["label"].get<std::string>());
    if (label.contains("labels")) row.fault = RowFault::several_labels;
    const std::string category = file.value("category", "split");  // "split" leaves the choice to the reader
    if (category != "split") set_part(row, category);
  }
  return table;
} catch (const nlohmann::json::exception& error) {
  const std::string cause = error.what();
  fail<InputError>("it is not in Edge Impulse's format (", cause.substr(cause.find(' ') + 1), ")");
}

LabelRow row_from(const CsvRow& cells, const TableColumns& columns) {
  LabelRow row{cells[columns.file]};
  if (cells.size() > columns.width) row.fault = RowFault::several_labels;
  for (const std::size_t column : columns.labels) {
    if (columns.is_one_hot && parse_flag(cells[column]) != true) continue;
    if (!row.label.empty()) row.fault = RowFault::several_labels;
    row.label = label_from(columns.is_one_hot ? columns.header[column] : cells[column]);
  }
  if (row.label.find_first_of("\r\n") != std::string::npos)
    fail<InputError>("the label of '", row.file, "' runs over several lines; a closing quote may be missing");
  if (columns.split && !columns.split_if_true) set_part(row, cells[*columns.split]);
  if (columns.split && columns.split_if_true) {
    const Part otherwise = columns.split_if_true == train_part ? test_part : train_part;
    row.part = parse_flag(cells[*columns.split]) == true ? columns.split_if_true : otherwise;
  }
  return row;
}

/// A cell holds several labels if it reads "cat|dog", "cat;dog" or "['cat', 'dog']". In "cat dog" and "cat,
/// dog" it does if each is a label elsewhere, since "golden retriever" is one.
void mark_several_labels(std::vector<LabelRow>& rows) {
  std::set<std::string> labels;
  for (const LabelRow& row : rows) labels.insert(row.label);
  for (LabelRow& row : rows) {
    const std::vector<CsvRow> lines = contains_any(row.label, {",", " "})
                                          ? parse_csv(row.label, contains_any(row.label, {","}) ? ',' : ' ')
                                          : std::vector<CsvRow>{};
    const bool has_pieces = !lines.empty() && lines[0].size() >= 2;
    const auto is_label = [&](const std::string& piece) { return labels.contains(piece); };
    if (contains_any(row.label, {"|", ";"}) ||
        (has_pieces && (row.label.starts_with('[') || std::ranges::all_of(lines[0], is_label))))
      row.fault = RowFault::several_labels;
  }
}

/// Many different numbers with fractions are measurements.
void require_classes(const std::vector<LabelRow>& rows) {
  std::set<std::string> fractions;
  for (const LabelRow& row : rows) {
    char* end = nullptr;
    std::strtod(row.label.c_str(), &end);
    if (*end == 0 && contains_any(row.label, {"."})) fractions.insert(row.label);
  }
  if (fractions.size() > 2 && 2 * fractions.size() > rows.size())
    fail<InputError>("its labels are measurements, such as ", *fractions.begin(), ", and not classes");
}

}  // namespace

bool is_label_table_name(const std::filesystem::path& file) {
  const std::string name = lower_case(file.filename());
  if (name == edge_impulse_file) return true;
  const bool is_table = name.ends_with(".csv") || name.ends_with(".tsv") ||
                        (name.ends_with(".txt") && (name_says_labels(name) || part_in_name(file.stem())));
  return is_table && !contains_any(name, {"submi", "predict", "result"});
}

LabelTable parse_label_table(const std::filesystem::path& file, const std::string& text,
                             const NamesPicture& names_picture) {
  const std::string name = lower_case(file.filename());
  if (name == edge_impulse_file) return parse_edge_impulse(text);
  const std::optional<TableColumns> columns = find_columns(file, text, names_picture);
  if (!columns) return {};
  LabelTable table{.says_labels = columns->says_labels || name_says_labels(name)};
  for (const CsvRow& cells : columns->rows) {
    if (!cells[columns->file].empty()) table.rows.push_back(row_from(cells, *columns));
  }
  if (!columns->is_one_hot) mark_several_labels(table.rows);
  require_classes(table.rows);
  return table;
}

}  // namespace snug
