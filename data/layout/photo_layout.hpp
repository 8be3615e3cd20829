// Which file of a photo folder belongs to which class and split.
#pragma once

#include <snug/data/io/folders.hpp>

namespace snug {

struct PhotoFile {
  std::filesystem::path path;
  int label = 0;
  Part part = train_part;
};

struct PhotoLayout {
  std::vector<std::string> classes;  // in NFC, and sorted
  std::vector<PhotoFile> files;
  std::vector<std::string> warnings;          // whole sentences: all that was passed over, and why
  std::vector<std::filesystem::path> tables;  // those that gave labels or splits
};

/// By its extension, whether snug can decode it or not.
bool is_picture_name(const std::filesystem::path& file);

/// Reads the layouts of docs/photo-folders.md. `encoding` is that of any table of labels, as for `read_text`.
/// There may be a single class, and no training pictures. If no picture has a label, or the folder is
/// ambiguous, throws an InputError that says how to lay it out.
PhotoLayout find_photos(const std::filesystem::path& folder, const std::string& encoding = "");
/// The same for files of any kind.
PhotoLayout find_examples(const std::filesystem::path& folder, const Medium& medium,
                          const std::string& encoding);

constexpr const char* photo_layout_advice =
    "give each class a folder of its own, such as photos/cat and photos/dog, with at least 3 different "
    "pictures";

}  // namespace snug
