// Which files of a folder are its text, and which of them are the user's own splits.
#pragma once

#include <array>

#include <snug/data/io/folders.hpp>

namespace snug {

struct TextLayout {
  std::filesystem::path path;                               // the folder, or the one file
  std::array<std::vector<std::filesystem::path>, 3> files;  // by Part; all are for training if none is split
  std::vector<std::filesystem::path> passed_over;

  bool is_split() const {
    return !files[train_part].empty() && !(files[validation_part].empty() && files[test_part].empty());
  }
};

/// Goes by the files' contents. `has_encoding` says that the user named one, which may look binary.
TextLayout find_texts(const std::filesystem::path& path, bool has_encoding);

/// Goes by extensions and exact split names alone: the files that a model without fingerprints learnt from.
TextLayout find_texts_by_name(const std::filesystem::path& path);

}  // namespace snug
