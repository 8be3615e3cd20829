// From the files of a photo folder to small pictures in memory.
#pragma once

#include <functional>

#include <snug/data/copies/thumbnail.hpp>
#include <snug/data/fingerprints.hpp>
#include <snug/data/layout/photo_layout.hpp>

namespace snug {

/// What a sample of a folder's files says about them all.
struct PhotoSurvey {
  MapShape usual;        // the median height and the median width
  MapShape proportions;  // the median ones, at an arbitrary size
  int safe_height = 1;   // with those proportions, at which nine pictures in ten are not enlarged
  ValueRange range;      // of 16-bit pictures, outside the user's test split
};

/// With `square`, the proportions are 1:1 whatever the pictures' are.
PhotoSurvey survey_photos(const PhotoLayout& layout, bool square = false);

struct Photo {
  PhotoFile file;
  std::vector<Picture> sizes;
  Thumbnail thumbnail;
  Fingerprint fingerprint = 0;
  std::uint32_t file_checksum = 0;
  bool enlarged = false;  // to reach the largest size
};

/// Gets the number of files that are done, and the number in all.
using FileProgress = std::function<void(int, int)>;

/// Decodes each file once, on every thread, and fits it to each of `sizes`, which ascend. Where those have no
/// channels, a picture keeps its own. The result is in the order of the files' checksums, which shuffles it
/// the same way whatever they are called. Each file that cannot be read adds "file: cause" to `unreadable`.
std::vector<Photo> decode_photos(const std::vector<PhotoFile>& files, const std::vector<InputShape>& sizes,
                                 std::vector<std::string>& unreadable, const FileProgress& progress = {});

}  // namespace snug
