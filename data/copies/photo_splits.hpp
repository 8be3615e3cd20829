// Which photos are learnt from, which guide choices, and which are only ever scored.
#pragma once

#include <snug/data/copies/photo_groups.hpp>

namespace snug {

struct SplitNotes {
  std::vector<int> single_scenes;  // see PhotoGroups::for_splitting
  bool pooled = false;             // the user's test split held nothing but copies, so a new one was made
};

/// Where the user held out only a validation split, it becomes the test split, which no choice may touch.
void prefer_test_split(std::vector<Photo>& photos);

/// Gives the photos the parts that the user's folders lack, in whole groups: 15% of each class for testing,
/// and 12% of the rest for validation. Validation pictures with a copy in training join it.
SplitNotes complete_splits(std::vector<Photo>& photos, const PhotoGroups& groups, int classes);

/// What a model keeps of the photos outside the test split: the fingerprint of each, and its sketch unless
/// sketches cannot tell different pictures of this set apart.
Fingerprints fingerprints_outside_test(const std::vector<Photo>& photos, const Groups& groups);

/// For each photo, whether `seen` has it, or has a picture of its group.
std::vector<bool> find_seen(const std::vector<Photo>& photos, const Groups& groups, const Fingerprints& seen);

}  // namespace snug
