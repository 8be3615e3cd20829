#include <algorithm>
#include <set>

#include <snug/data/layout/class_folders.hpp>
#include <snug/data/layout/split_folders.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// Whether `folder` is a data set of its own: a training split of several classes, and another split.
bool is_data_set(const Folder* folder) {
  const std::vector<SplitFolder> splits = find_splits(*folder).splits;
  if (splits.size() < 2) return wrapper_in(*folder) && is_data_set(wrapper_in(*folder));
  const Folder* training = splits[0].folder;
  while (const Folder* wrapper = wrapper_in(*training)) training = wrapper;
  return picture_folders(*training).size() >= 2;
}

class Placer {
 public:
  Placer(const Medium& medium, PassedOver& passed_over) : medium_(medium), passed_over_(passed_over) {}

  /// `folder` holds splits, classes or a wrapper around them. It lies in a split if it has a `part`.
  void place(const Folder& folder, std::optional<Part> part) {
    add(folder.files, {.part = part});
    const auto [splits, others] = find_splits(folder);
    // Within a split, only train/train/ and train/val/ side by side divide it further.
    const bool divides = !part ? !splits.empty() : part == train_part && splits.size() >= 2 && others.empty();
    if (divides) return place_splits(splits, others);
    const Folder* wrapper = wrapper_in(folder);
    if (wrapper && !training_classes_.contains(wrapper->path.filename())) return place(*wrapper, part);
    place_classes(picture_folders(folder), part);
  }

  std::vector<PlacedPicture> pictures;

 private:
  void place_splits(const std::vector<SplitFolder>& splits, const Folders& others) {
    if (splits[0].part == train_part) {
      for (const Folder* other : others) leave_out(*other);
    } else {
      place_training_beside(splits, others);
    }
    for (const auto& [folder, part] : splits) place(*folder, part);
  }

  /// As in cat/, dog/ and test/cat/, or in images/cat/ and test/cat/.
  void place_training_beside(const std::vector<SplitFolder>& splits, Folders others) {
    const auto is_class = [held_out = classes_in(*splits[0].folder)](const Folder* other) {
      return held_out.contains(other->path.filename());
    };
    const auto is_spare_split = [&](const Folder* other) {
      return is_split_name(other->path.filename()) && !is_class(other);
    };
    for (const Folder* other : others) {
      if (is_spare_split(other)) leave_out(*other);
    }
    std::erase_if(others, is_spare_split);
    const bool holds_classes =
        others.size() == 1 && !is_class(others[0]) && picture_folders(*others[0]).size() >= 2;
    if (holds_classes || (others.size() == 1 && is_generic_name(others[0]->path.filename())))
      return place(*others[0], train_part);
    place_classes(others, std::nullopt);
  }

  void place_classes(const Folders& folders, std::optional<Part> part) {
    Folders data_sets;
    if (!part) std::ranges::copy_if(folders, std::back_inserter(data_sets), is_data_set);
    if (data_sets.size() > 1) {
      fail<InputError>(data_sets[0]->path.parent_path().string(),
                       ": holds several data sets; name one, such as ", data_sets[0]->path.string());
    }
    if (!part && data_sets.empty()) note_equal_subfolders(folders);
    for (const Folder* folder : folders) {
      if (data_sets.empty()) {
        add(visible_files(*folder), {.part = part, .class_folder = folder});
        if (part.value_or(train_part) == train_part) training_classes_.insert(folder->path.filename());
      } else if (folder == data_sets[0]) {
        place(*folder, part);
      } else {
        leave_out(*folder);
      }
    }
  }

  /// Classes sorted by year look just like splits under unknown names, or like splits within classes.
  void note_equal_subfolders(const Folders& classes) {
    if (classes.size() < 2) return;
    const std::set<std::string> names = classes_in(*classes[0]);
    const auto has_the_same = [&](const Folder* folder) { return classes_in(*folder) == names; };
    if (names.size() < 2 || !std::ranges::all_of(classes, has_the_same)) return;
    for (const std::string& name : names)
      passed_over_.add_named(
          "name", "of folders that each class has inside (for splits, use train/CLASS and test/CLASS)", name);
  }

  void leave_out(const Folder& folder) {
    const std::size_t before = pictures.size();
    add(visible_files(folder), {.is_outside = true});
    const std::size_t count = pictures.size() - before;
    passed_over_.add_named("folder", "beside the splits",
                           passed_over_.shown(folder.path) + " (" + std::to_string(count) + " " +
                               medium_.noun + (count == 1 ? ")" : "s)"));
  }

  void add(const std::vector<std::filesystem::path>& files, const PlacedPicture& place) {
    for (const std::filesystem::path& file : files) {
      if (medium_.is_example(file)) pictures.emplace_back(place).path = file;
    }
  }

  Medium medium_;
  PassedOver& passed_over_;
  std::set<std::string> training_classes_;  // so that a lone one in test/ is not taken for a wrapper
};

}  // namespace

std::vector<PlacedPicture> place_pictures(const Folder& root, PassedOver& passed_over) {
  Placer placer(root.medium, passed_over);
  placer.place(root, std::nullopt);
  return std::move(placer.pictures);
}

}  // namespace snug
