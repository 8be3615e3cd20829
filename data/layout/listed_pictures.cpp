#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <snug/data/io/text_file.hpp>
#include <snug/data/layout/listed_pictures.hpp>
#include <snug/data/layout/split_folders.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;
using Indices = std::vector<std::size_t>;

constexpr std::size_t max_tables_in_folder = 50;       // more are notes, one for each picture
constexpr std::uintmax_t largest_table = 200'000'000;  // in bytes: a million rows of 200

/// A path as Windows and macOS compare it: in any case, with either slash, and with accents in either form.
std::string comparable(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return lower_case(composed_name(path).value_or(path));
}

struct TableFile {
  fs::path path;
  std::string folder,
      scope;  // both from the root on, as "/train/"; its rows are about pictures under `scope`
};

/// A table in a folder without pictures, such as annotations/, is about those of the folder above.
void find_tables(const Folder& folder, const std::string& name, std::string scope,
                 std::vector<TableFile>& tables) {
  std::vector<fs::path> files;
  std::ranges::copy_if(folder.files, std::back_inserter(files), [&](const fs::path& file) {
    return is_label_table_name(file) && !folder.medium.is_example(file);
  });
  if (count_pictures(folder) > 0) scope = name;
  if (files.size() > max_tables_in_folder) files.clear();
  for (const fs::path& file : files) tables.push_back({file, name, scope});
  for (const Folder& inner : folder.folders)
    find_tables(inner, name + comparable(inner.path.filename()) + "/", scope, tables);
}

/// Finds pictures by the names that tables give them.
class PictureIndex {
 public:
  PictureIndex(const fs::path& root, const std::vector<PlacedPicture>& pictures) : pictures_(pictures) {
    for (const PlacedPicture& picture : pictures) {
      paths_.push_back("/" + comparable(picture.path.lexically_relative(root)));
      if (picture.part) split_folders_.insert(*picture.part);
    }
    // "/a/b.jpg" is found as itself, as "a/b.jpg" and "b.jpg", and as each without ".jpg".
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      for (std::string_view rest = paths_[i];;) {
        by_ending_[rest].push_back(i);
        by_ending_[rest.substr(0, rest.find_last_of('.'))].push_back(i);
        const std::size_t slash = rest.find('/');
        if (slash == std::string_view::npos) break;
        if (slash > 0) folder_names_.insert(rest.substr(0, slash));
        rest.remove_prefix(slash + 1);
      }
    }
  }

  /// Up to two of the pictures that `cell` may name.
  Indices find(const TableFile& table, const std::string& cell) const {
    const std::string name = comparable(cell);
    const bool has_dots = name.find("./") != std::string::npos;
    const std::string from_table = table.folder + name;
    if (const auto exact =
            by_ending_.find(has_dots ? fs::path(from_table).lexically_normal().string() : from_table);
        exact != by_ending_.end())
      return {exact->second.begin(),
              exact->second.begin() + std::min<std::ptrdiff_t>(std::ssize(exact->second), 2)};
    // A path from another machine loses its leading folders, but none that this data set has too.
    for (std::string_view rest = name;;) {
      if (const auto found = by_ending_.find(rest); found != by_ending_.end())
        return within(table.scope, found->second);
      const std::size_t slash = rest.find('/');
      if (slash == std::string_view::npos || folder_names_.contains(rest.substr(0, slash))) return {};
      rest.remove_prefix(slash + 1);
    }
  }

  /// The same for a row of `part`, which tells train/1.jpg from test/1.jpg.
  Indices find(const TableFile& table, const std::string& cell, std::optional<Part> part) const {
    const auto found = by_ending_.find(comparable(cell));
    if (!part || !split_folders_.contains(*part) || found == by_ending_.end()) return find(table, cell);
    Indices of_part = within(table.scope, found->second, part);
    if (!of_part.empty()) return of_part;
    // A held-out picture never stands in for a training picture that is missing.
    Indices any = find(table, cell);
    if (part == train_part && cell.find('/') == std::string::npos)
      std::erase_if(any, [&](std::size_t i) { return pictures_[i].part.value_or(train_part) != train_part; });
    return any;
  }

 private:
  /// The first two of `candidates` under `scope`. One in a folder that was passed over counts only alone.
  Indices within(const std::string& scope, const Indices& candidates, std::optional<Part> part = {}) const {
    Indices inside, outside;
    for (const std::size_t i : candidates) {
      if ((part && pictures_[i].part != part) || !paths_[i].starts_with(scope)) continue;
      if (pictures_[i].is_outside)
        outside = {i};
      else
        inside.push_back(i);
      if (inside.size() == 2) break;
    }
    return inside.empty() ? outside : inside;
  }

  const std::vector<PlacedPicture>& pictures_;
  std::vector<std::string> paths_;  // the keys below point into these
  std::unordered_map<std::string_view, Indices> by_ending_;
  std::unordered_set<std::string_view> folder_names_;
  std::set<Part> split_folders_;
};

LabelTable read_table(const TableFile& file, const PictureIndex& index, const std::string& encoding,
                      FoundTable& found) try {
  if (std::error_code absent; file_size(file.path, absent) > largest_table && !absent)
    fail<InputError>("over the limit of ", largest_table / 1'000'000, " MB");
  return parse_label_table(file.path, read_text(file.path, encoding), [&](const std::string& cell) {
    return !cell.empty() && !index.find(file, cell).empty();
  });
} catch (const InputError& error) {
  found.problem = error.what();
  if (const std::string prefix = file.path.string() + ": "; found.problem.starts_with(prefix))
    found.problem.erase(0, prefix.size());
  return {};
}

void merge(Listing& listing, const LabelRow& row, std::size_t table) {
  const bool other_label = !listing.label.empty() && !row.label.empty() && listing.label != row.label;
  const bool other_part = listing.part && row.part && listing.part != row.part;
  if (listing.fault == RowFault::none)
    listing.fault = other_label || other_part ? RowFault::contradicted : row.fault;
  if (listing.label.empty()) listing.label = row.label;
  if (!listing.part) listing.part = row.part;
  if (listing.tables.empty() || listing.tables.back() != table) listing.tables.push_back(table);
}

}  // namespace

ListedPictures read_tables(const Folder& root, const std::vector<PlacedPicture>& pictures,
                           const std::string& encoding) {
  ListedPictures listed{{}, std::vector<Listing>(pictures.size())};
  std::vector<TableFile> files;
  find_tables(root, "/", "/", files);
  if (files.empty()) return listed;

  const PictureIndex index(root.path, pictures);
  for (const TableFile& file : files) {
    FoundTable& found = listed.tables.emplace_back(FoundTable{file.path});
    LabelTable table = read_table(file, index, encoding, found);
    found.says_labels = table.says_labels;
    const std::optional<Part> part_by_name = part_in_name(file.path.stem());
    for (LabelRow& row : table.rows) {
      if (!row.part) row.part = part_by_name;
      const Indices fits = index.find(file, row.file, row.part);
      if (fits.size() != 1) {
        (fits.empty() ? found.rows_without_file : found.ambiguous_rows).push_back(row.file);
        continue;
      }
      found.lists_pictures = true;
      // A table that says that it holds labels overrules one that only may.
      Listing& listing = listed.listings[fits[0]];
      const bool was_certain = !listing.tables.empty() && listed.tables[listing.tables[0]].says_labels;
      if (table.says_labels && !was_certain) listing = {};
      if (table.says_labels || !was_certain) merge(listing, row, listed.tables.size() - 1);
    }
  }
  return listed;
}

}  // namespace snug
