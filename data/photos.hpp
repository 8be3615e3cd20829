// Folders of photos, one for each class, with or without train, val and test folders above them.
#pragma once

#include <functional>

#include <snug/data/images.hpp>

namespace snug {

struct Photos {
  ImageSet train, test;                 // the former with its validation pictures marked
  std::vector<std::string> unreadable;  // each "file: cause"
  int near_copies = 0;                  // pictures that were kept on one side with another
  int leaks = 0;  // in splits that the user made: test pictures with a near copy outside them
};

/// Decodes each file once, on every thread, and cuts it to a square of each of `sides`, which ascend. The
/// largest are left out as far as it takes to stay within 350 MB. Pictures are grey if all files are, unless
/// `channels` says. `progress` gets the number done and the number in all.
Photos load_photos(const std::filesystem::path& folder, std::vector<int> sides, int channels = 0,
                   const std::function<void(int, int)>& progress = {});

}  // namespace snug
