#include <algorithm>
#include <map>
#include <set>

#include <snug/data/layout/split_folders.hpp>

namespace snug {
namespace {

std::string name_of(const Folder* folder) { return folder->path.filename(); }

bool holds_pictures(const Folder& folder) {
  return std::ranges::any_of(folder.files, folder.medium.is_example) ||
         std::ranges::any_of(folder.folders, holds_pictures);
}

bool is_generic_word(const std::string& word) {
  static const std::set<std::string> words{
      "all",  "audio",    "recordings", "wav",        "wavs",  "csv",    "clips", "batch",
      "data", "dataset",  "dir",        "files",      "final", "folder", "image", "images",
      "img",  "imgs",     "jpeg",       "jpegimages", "jpg",   "my",     "part",  "photos",
      "pics", "pictures", "png",        "samples",    "seg",   "set",    "split"};
  return words.contains(word);
}

/// The words that are left without those of splits and the generic ones: "cars" for "cars_train_set".
std::vector<std::string> subject_of(const std::string& name) {
  std::vector<std::string> words = words_in_name(name);
  std::erase_if(words, [](const std::string& word) { return part_named(word) || is_generic_word(word); });
  return words;
}

bool is_ascii(const std::string& name) {
  return std::ranges::all_of(name, [](unsigned char c) { return c < 128; });
}

bool share_classes(const Folder& a, const Folder& b) {
  const std::set<std::string> classes = classes_in(a);
  return std::ranges::any_of(classes_in(b), [&](const std::string& name) { return classes.contains(name); });
}

/// Those of `folders` whose names are those of splits. A longer name needs a partner of another part, with
/// the same subject ("cars_train", "cars_test") or the same classes.
std::vector<SplitFolder> named_as_splits(const Folders& folders) {
  std::vector<SplitFolder> mentions, named;
  for (const Folder* folder : folders) {
    const std::string name = name_of(folder);
    const bool is_trainval = words_in_name(lower_case(name)) == std::vector<std::string>{"trainval"};
    if (const std::optional<Part> part = is_trainval ? train_part : part_in_name(name))
      mentions.push_back({folder, *part});
  }
  for (const SplitFolder& own : mentions) {
    const auto is_partner = [&](const SplitFolder& other) {
      return other.part != own.part &&
             (subject_of(name_of(own.folder)) == subject_of(name_of(other.folder)) ||
              share_classes(*own.folder, *other.folder));
    };
    if (is_split_name(name_of(own.folder)) || std::ranges::any_of(mentions, is_partner)) named.push_back(own);
  }
  return named;
}

/// Whether `own`, named as a split, is one although no split of another part stands beside it.
bool is_lone_split(const SplitFolder& own, const Folders& others) {
  if (others.empty()) return true;
  const auto is_generic = [](const Folder* other) { return is_generic_name(name_of(other)); };
  if (std::ranges::all_of(others, is_generic)) return true;
  const std::set<std::string> classes = classes_in(*own.folder);
  if (own.part == train_part) {
    // Trains may be sorted into folders too. Then the buses and the cars have as many pictures.
    std::size_t in_others = 0;
    for (const Folder* other : others) in_others += count_pictures(*other);
    const std::size_t all = count_pictures(*own.folder);
    const std::size_t loose = std::ranges::count_if(own.folder->files, own.folder->medium.is_example);
    return classes.size() >= 2 && 2 * loose < all && (others.size() == 1 || in_others < all);
  }
  const auto has_its_classes = [&](const Folder* other) {
    return classes.contains(name_of(other)) || (others.size() == 1 && share_classes(*own.folder, *other));
  };
  if (std::ranges::any_of(others, has_its_classes)) return true;
  // "test" and "control" are classes, and so are "valid", "expired" and "forged".
  return others.size() >= 2 && lower_case(name_of(own.folder)) != "valid";
}

/// Where several folders name one part, the plainest name wins: "train" over "train_augmented", and "val"
/// over "eval". A spare "eval" is the test split, if there is none.
void choose_among_equals(std::vector<SplitFolder>& splits) {
  const auto plainness = [](const SplitFolder& split) {
    const std::string name = lower_case(name_of(split.folder));
    if (name.find("eval") != std::string::npos) return 0;
    return part_named(name) ? 2 : 1;
  };
  std::map<Part, int> plainest;
  for (const SplitFolder& split : splits)
    plainest[split.part] = std::max(plainest[split.part], plainness(split));
  const bool has_test = plainest.contains(test_part);
  const auto is_spare = [&](const SplitFolder& split) { return plainness(split) < plainest[split.part]; };
  for (SplitFolder& split : splits) {
    if (!has_test && plainness(split) == 0 && is_spare(split)) split.part = test_part;
  }
  std::erase_if(splits, is_spare);
}

}  // namespace

Folders picture_folders(const Folder& folder) {
  Folders folders;
  for (const Folder& inner : folder.folders) {
    if (holds_pictures(inner)) folders.push_back(&inner);
  }
  return folders;
}

std::size_t count_pictures(const Folder& folder) {
  std::size_t count = std::ranges::count_if(folder.files, folder.medium.is_example);
  for (const Folder& inner : folder.folders) count += count_pictures(inner);
  return count;
}

bool is_generic_name(const std::string& name) {
  const std::vector<std::string> words = words_in_name(name);
  return is_ascii(name) && !words.empty() && std::ranges::all_of(words, is_generic_word);
}

bool is_split_name(const std::string& name) {
  return is_ascii(name) && part_in_name(name) && subject_of(name).empty();
}

const Folder* wrapper_in(const Folder& folder) {
  const Folders inner = picture_folders(folder);
  if (inner.size() != 1) return nullptr;
  const std::string name = name_of(inner[0]);
  if (is_generic_name(name) || is_split_name(name) || (name == name_of(&folder) && part_in_name(name)))
    return inner[0];
  // Under any other name it is a lone class, unless several folders or a split lie further down.
  Folders below = picture_folders(*inner[0]);
  while (below.size() == 1 && !is_split_name(name_of(below[0]))) below = picture_folders(*below[0]);
  return below.empty() ? nullptr : inner[0];
}

std::set<std::string> classes_in(const Folder& folder) {
  if (const Folder* wrapper = wrapper_in(folder)) return classes_in(*wrapper);
  std::set<std::string> names;
  for (const Folder* inner : picture_folders(folder)) names.insert(name_of(inner));
  return names;
}

Splits find_splits(const Folder& parent) {
  const Folders folders = picture_folders(parent);
  const auto all_but = [&](const std::vector<SplitFolder>& splits) {
    Folders others;
    for (const Folder* folder : folders) {
      if (std::ranges::count(splits, folder, &SplitFolder::folder) == 0) others.push_back(folder);
    }
    return others;
  };
  std::vector<SplitFolder> splits = named_as_splits(folders);
  // Beside test/train/ and test/bus/, a train/ without classes in it is a class.
  std::set<std::string> inner_names;
  for (const SplitFolder& split : splits) {
    if (const std::set<std::string> classes = classes_in(*split.folder); classes.size() >= 2)
      inner_names.insert(classes.begin(), classes.end());
  }
  std::erase_if(splits, [&](const SplitFolder& split) {
    return inner_names.contains(name_of(split.folder)) && classes_in(*split.folder).empty();
  });
  const auto is_of_first_part = [&](const SplitFolder& split) { return split.part == splits[0].part; };
  if (std::ranges::all_of(splits, is_of_first_part)) {
    const auto stands_alone = [others = all_but(splits)](const SplitFolder& split) {
      return is_lone_split(split, others);
    };
    if (std::ranges::none_of(splits, stands_alone)) splits.clear();
  }
  choose_among_equals(splits);
  std::ranges::stable_sort(splits, {}, &SplitFolder::part);
  return {splits, all_but(splits)};
}

}  // namespace snug
