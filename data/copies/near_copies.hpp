// Finds pictures that are copies of each other: a burst, the frames of a video, or one photo mirrored,
// turned, cropped, brightened or saved again. Split between training and testing, they would make a model
// look better than it is.
#pragma once

#include <span>

#include <snug/data/copies/thumbnail.hpp>

namespace snug {

/// Two pictures, by their indices, that are copies.
struct CopyLink {
  int first = 0, second = 0;
  float similarity = 1;  // see alignment.hpp
};

/// Enough links to join each picture with its copies, though not one for every pair. Each picture is aligned
/// with only a few others, so the time grows about linearly: with those that look most like it, and as
/// `suspects` say.
std::vector<CopyLink> find_copies(std::span<const Thumbnail* const> thumbnails,
                                  std::vector<CopyLink> suspects = {});

}  // namespace snug
