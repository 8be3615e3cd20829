// The class and the split that each picture has by the folders that it lies in.
#pragma once

#include <snug/data/io/folders.hpp>
#include <snug/data/layout/passed_over.hpp>

namespace snug {

struct PlacedPicture {
  std::filesystem::path path;
  std::optional<Part> part;              // if it lies in a split's folder
  const Folder* class_folder = nullptr;  // null for a loose picture
  bool is_outside = false;               // its whole folder was passed over
};

/// Every picture under `root`. Throws an InputError if that holds several data sets.
std::vector<PlacedPicture> place_pictures(const Folder& root, PassedOver& passed_over);

}  // namespace snug
