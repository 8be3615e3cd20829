// What the tables of a photo folder say about each of its pictures.
#pragma once

#include <snug/data/layout/class_folders.hpp>
#include <snug/data/layout/label_table.hpp>

namespace snug {

struct FoundTable {
  std::filesystem::path path;
  bool says_labels = false;  // as in LabelTable
  bool lists_pictures = false;
  std::string problem;                         // why it could not be used, if so
  std::vector<std::string> rows_without_file;  // by the names that they give
  std::vector<std::string> ambiguous_rows;     // each fits several files
};

/// All rows about one picture, merged.
struct Listing {
  std::vector<std::size_t> tables;  // indices; none if the picture has no row
  std::string label;
  std::optional<Part> part;  // by a column, or by the table's name
  RowFault fault = RowFault::none;
};

struct ListedPictures {
  std::vector<FoundTable> tables;
  std::vector<Listing> listings;  // one for each picture
};

/// `encoding` is that of the tables, as for `read_text`.
ListedPictures read_tables(const Folder& root, const std::vector<PlacedPicture>& pictures,
                           const std::string& encoding);

}  // namespace snug
