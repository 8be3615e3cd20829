// Folders of labelled photos, as sets to train on and to score.
#pragma once

#include <snug/data/image/photo_files.hpp>
#include <snug/data/images.hpp>

namespace snug {

struct Photos {
  ImageSet train, test;                 // the former with its validation pictures marked
  std::vector<std::string> unreadable;  // each "file: cause"
  std::vector<std::string> warnings;    // whole sentences
  int near_copies = 0;                  // pictures that are in one group with an earlier one
  int leaks = 0;  // pictures of the user's test split that `test` lacks, since training has a copy
};

constexpr double max_photo_bytes = 300e6;

struct PhotoSettings {
  /// The proportions and the framing. Without channels, pictures are grey if all files are.
  InputShape shape;
  /// These ascend. The largest are left out as far as it takes to stay within `max_photo_bytes`.
  std::vector<int> heights;
  /// `Model::seen` of a model that goes on learning. What it has seen stays out of the test split, and what
  /// tested it stays in.
  Fingerprints earlier;
};

/// Splits the photos so that copies stay on one side. Throws an InputError if there are too few to train on.
Photos load_photos(const PhotoLayout& layout, PhotoSettings settings, const FileProgress& progress = {});

/// The same for a folder, with each whole picture squashed to a square of each of `sides`.
Photos load_photos(const std::filesystem::path& folder, std::vector<int> sides, int channels = 0,
                   const FileProgress& progress = {});

/// For a trained model: `test` has all that it has not `seen`, and `train` the rest. Either may be empty. If
/// `seen` is empty, the folder is split as for training where it can be.
Photos load_unseen_photos(const PhotoLayout& layout, const InputShape& input, const Fingerprints& seen,
                          const FileProgress& progress = {});

}  // namespace snug
