// Folders place each picture (class_folders.hpp), and tables list it (listed_pictures.hpp). Here the two
// meet.
#include <algorithm>
#include <map>
#include <set>

#include <snug/data/layout/label_overlap.hpp>
#include <snug/data/layout/listed_pictures.hpp>
#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/layout/split_folders.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_classes = 20'000;

std::string class_name(const Folder& folder) {
  const std::optional<std::string> name = composed_name(folder.path.filename());
  if (!name)
    fail<InputError>(folder.path.string(), ": its name is not UTF-8, so it cannot be a label; rename it");
  return *name;
}

const char* reason_for(RowFault fault) {
  return fault == RowFault::several_labels  ? "with several labels"
         : fault == RowFault::unknown_split ? "in a split that is not training, validation or test"
                                            : "whose rows contradict each other";
}

class LayoutReader {
 public:
  LayoutReader(const fs::path& folder, const Medium& medium, const std::string& encoding)
      : root_(read_folder(folder, medium)),
        noun_(medium.noun),
        passed_over_(folder),
        pictures_(place_pictures(root_, passed_over_)),
        listed_(read_tables(root_, pictures_, encoding)) {}

  PhotoLayout read() {
    for (const Part part : {train_part, validation_part, test_part}) label_pictures(part);
    for (const Part part : {validation_part, test_part}) drop_placeholder_class(part);
    note_tables();
    require_classes();
    note_other_files(root_);

    PhotoLayout layout{.warnings = passed_over_.sentences(),
                       .tables = {used_tables_.begin(), used_tables_.end()}};
    for (auto& [name, files] : by_class_) {
      for (PhotoFile& file : files) {
        file.label = static_cast<int>(layout.classes.size());
        layout.files.push_back(std::move(file));
      }
      layout.classes.push_back(name);
    }
    return layout;
  }

 private:
  bool lies_in(std::size_t i, Part part) const {
    return !pictures_[i].is_outside && pictures_[i].part.value_or(train_part) == part;
  }

  LabelOverlap overlap_in(Part part) const {
    LabelOverlap overlap;
    for (std::size_t i = 0; i < pictures_.size(); ++i) {
      if (!lies_in(i, part)) continue;
      const Folder* folder = pictures_[i].class_folder;
      const std::string stored = folder ? folder->path.filename().string() : "";
      const std::string name = composed_name(stored).value_or(stored);
      const Listing& listing = listed_.listings[i];
      ++overlap.pictures;
      if (folder) overlap.folders.insert(name);
      if (listing.label.empty()) continue;
      ++overlap.labelled;
      overlap.labels_by_folder[name].insert(listing.label);
      overlap.folders_by_label[listing.label].insert(name);
      overlap.tables_say_labels |= listed_.tables[listing.tables[0]].says_labels;
      overlap.tables_lie_inside_folders &= is_listed_in_own_folder(i);
    }
    return overlap;
  }

  bool is_listed_in_own_folder(std::size_t i) const {
    const Folder* folder = pictures_[i].class_folder;
    return folder && listed_.tables[listed_.listings[i].tables[0]].path.native().starts_with(
                         folder->path.native() + "/");
  }

  /// Of the pictures in the folders of `part`.
  void label_pictures(Part part) {
    const LabelOverlap overlap = overlap_in(part);
    const bool by_folder = overlap.folders_are_classes();
    if (by_folder) {
      for (const std::string& folder : overlap.folders) folder_by_label_[loose_spelling(folder)] = folder;
      if (overlap.is_one_to_one()) {
        for (const auto& [label, folders] : overlap.folders_by_label)
          folder_by_label_[loose_spelling(label)] = *folders.begin();
      }
    }
    for (std::size_t i = 0; i < pictures_.size(); ++i) {
      if (!lies_in(i, part)) continue;
      if (by_folder && pictures_[i].class_folder)
        label_by_folder(i);
      else
        label_by_table(i, overlap.labelled > 0);
    }
  }

  /// The class that a table means: a folder's, if one goes by that label.
  const std::string* folder_for(const std::string& label) const {
    const auto found = folder_by_label_.find(loose_spelling(label));
    return found == folder_by_label_.end() ? nullptr : &found->second;
  }

  void label_by_folder(std::size_t i) {
    const PlacedPicture& picture = pictures_[i];
    const Listing& listing = listed_.listings[i];
    const std::string name = class_name(*picture.class_folder);
    const std::string* listed_as =
        listing.label.empty() || is_listed_in_own_folder(i) ? nullptr : folder_for(listing.label);
    if (listed_as && loose_spelling(*listed_as) != loose_spelling(name))
      return passed_over_.add(noun_, "whose folder and row give different classes", picture.path);
    if (listed_as && !picture.part && listing.part) return label_by_table(i, true);  // for the table's splits
    by_class_[name].push_back({picture.path, 0, picture.part.value_or(train_part)});
  }

  void label_by_table(std::size_t i, bool others_have_rows) {
    const PlacedPicture& picture = pictures_[i];
    const Listing& listing = listed_.listings[i];
    for (const std::size_t table : listing.tables) used_tables_.insert(listed_.tables[table].path);
    if (listing.fault != RowFault::none)
      return passed_over_.add(noun_, reason_for(listing.fault), picture.path);
    if (listing.label.empty()) {
      return passed_over_.add(noun_,
                              !listing.tables.empty() ? "whose row gives no label"
                              : others_have_rows      ? "without a row in the table of labels"
                                                      : "outside any class folder",
                              picture.path);
    }
    // A table may hold out pictures of train/, but never brings those of val/ or test/ into training.
    const Part by_folder = picture.part.value_or(train_part);
    const std::string* folder = folder_for(listing.label);
    by_class_[folder ? *folder : listing.label].push_back(
        {picture.path, 0, by_folder == train_part ? listing.part.value_or(train_part) : by_folder});
  }

  /// Unlabelled pictures are often given one class that training lacks: test/unknown/, or the label -1.
  void drop_placeholder_class(Part part) {
    const auto classes_with = [&](Part wanted) {
      std::set<std::string> names;
      for (const auto& [name, files] : by_class_) {
        if (std::ranges::count(files, wanted, &PhotoFile::part) > 0) names.insert(name);
      }
      return names;
    };
    const std::set<std::string> trained = classes_with(train_part), own = classes_with(part);
    if (trained.size() < 2 || own.size() != 1 || trained.contains(*own.begin())) return;
    std::vector<PhotoFile>& files = by_class_[*own.begin()];
    const std::string reason = "whose split has only the class '" + *own.begin() + "', which training lacks";
    for (const PhotoFile& file : files) {
      if (file.part == part) passed_over_.add(noun_, reason, file.path);
    }
    std::erase_if(files, [&](const PhotoFile& file) { return file.part == part; });
    if (files.empty()) by_class_.erase(*own.begin());
  }

  void note_tables() {
    for (const FoundTable& table : listed_.tables) {
      if (!table.problem.empty()) {
        passed_over_.add("table", "(" + table.problem + ")", table.path);
        named_tables_.insert(table.path);
      }
      if (!used_tables_.contains(table.path) && (table.lists_pictures || !table.says_labels)) continue;
      named_tables_.insert(table.path);
      const std::string of_table = "of " + passed_over_.shown(table.path);
      for (const std::string& name : table.rows_without_file)
        passed_over_.add_named("row", of_table + " without a " + noun_, name);
      for (const std::string& name : table.ambiguous_rows)
        passed_over_.add_named("row", of_table + " whose name fits several " + noun_ + "s", name);
    }
  }

  /// Whether `folder` holds anything that was read or named already.
  bool is_of_use(const Folder& folder) const {
    const auto counts = [&](const fs::path& file) {
      return root_.medium.is_example(file) || named_tables_.contains(file);
    };
    return std::ranges::any_of(folder.files, counts) ||
           std::ranges::any_of(folder.folders, [&](const Folder& inner) { return is_of_use(inner); });
  }

  void note_other_files(const Folder& folder) {
    for (const fs::path& file : folder.files) {
      if (!root_.medium.is_example(file) && !named_tables_.contains(file))
        passed_over_.add_other_file(file, noun_);
    }
    for (const Folder& inner : folder.folders) {
      if (is_of_use(inner))
        note_other_files(inner);
      else
        passed_over_.add("folder", inner.is_own_output ? "that snug wrote" : "without " + noun_ + "s",
                         inner.path);
    }
  }

  void require_classes() const {
    const std::string folder = root_.path.string();
    if (by_class_.size() > max_classes)
      fail<InputError>(folder, ": ", by_class_.size(), " classes are over the limit of ", max_classes);
    // Folders such as images_1/ and images_2/ do not stand in for a table that cannot be used.
    const auto is_generic = [](const auto& entry) { return is_generic_name(entry.first); };
    for (const FoundTable& table : listed_.tables) {
      if (!table.problem.empty() && std::ranges::all_of(by_class_, is_generic))
        fail<InputError>(table.path.string(), ": ", table.problem);
    }
    if (!by_class_.empty()) return;
    if (pictures_.empty()) fail<InputError>(folder, ": holds no ", noun_, "s; ", root_.medium.advice);
    if (!named_tables_.empty()) {
      std::string causes;
      for (const std::string& sentence : passed_over_.sentences()) causes += " " + sentence;
      fail<InputError>(folder, ": no ", noun_, " has one label.", causes);
    }
    constexpr const char* table_advice = ", or list them in a labels.csv with the columns 'file' and 'label'";
    for (const PlacedPicture& picture : pictures_) {
      if (!picture.part) continue;
      fail<InputError>(folder, ": '", passed_over_.shown(picture.path.parent_path()),
                       "' is a split and not a class, and its ", noun_,
                       "s have no labels; give each class a folder in "
                       "each split, such as train/cat and train/dog",
                       table_advice);
    }
    fail<InputError>(folder, ": holds loose ", noun_, "s; ", root_.medium.advice, table_advice);
  }

  Folder root_;
  std::string noun_;
  PassedOver passed_over_;
  std::vector<PlacedPicture> pictures_;
  ListedPictures listed_;
  std::map<std::string, std::vector<PhotoFile>> by_class_;
  std::map<std::string, std::string> folder_by_label_;  // by `loose_spelling`
  std::set<fs::path> used_tables_, named_tables_;  // the latter: used, or named in a warning of their own
};

}  // namespace

bool is_picture_name(const fs::path& file) {
  static const std::set<std::string> extensions{
      ".jpg",  ".jpeg", ".jpe", ".jfif", ".png", ".bmp",  ".pgm", ".ppm", ".pnm", ".heic", ".heif",
      ".webp", ".avif", ".jxl", ".gif",  ".tif", ".tiff", ".dng", ".cr2", ".cr3", ".nef",  ".arw"};
  return extensions.contains(lower_case(file.extension()));
}

PhotoLayout find_photos(const fs::path& folder, const std::string& encoding) {
  return find_examples(folder, {is_picture_name, "picture", photo_layout_advice}, encoding);
}

PhotoLayout find_examples(const fs::path& folder, const Medium& medium, const std::string& encoding) {
  return LayoutReader(folder, medium, encoding).read();
}

}  // namespace snug
