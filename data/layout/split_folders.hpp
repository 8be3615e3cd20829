// Which folders are splits. A name alone does not tell: "train" is a class beside "bus" and "car".
#pragma once

#include <set>

#include <snug/data/io/folders.hpp>

namespace snug {

using Folders = std::vector<const Folder*>;

/// Those directly in `folder` that hold a picture at any depth.
Folders picture_folders(const Folder& folder);
std::size_t count_pictures(const Folder& folder);

/// Whether a name says nothing about what the pictures show, as "images" or "data_batch_2".
bool is_generic_name(const std::string& name);
/// Whether a name says a split and nothing else, as "Train" or "test_set", but not "test tube".
bool is_split_name(const std::string& name);

/// The folder inside `folder` that only wraps its contents, as unpacking an archive leaves it, or null.
const Folder* wrapper_in(const Folder& folder);

/// The names of what would be the classes in `folder`, if it were a split.
std::set<std::string> classes_in(const Folder& folder);

struct SplitFolder {
  const Folder* folder;
  Part part;
};

struct Splits {
  std::vector<SplitFolder> splits;  // in the order of their parts
  Folders others;                   // classes if no split is for training, and else of no use
};

Splits find_splits(const Folder& parent);

}  // namespace snug
