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
/// and 12% of the rest for validation. Validation pictures with a copy in training join it. With the
/// fingerprints of an `earlier` model, the test split is that model's, and 15% of the photos that are new to
/// it.
SplitNotes complete_splits(std::vector<Photo>& photos, const PhotoGroups& groups, int classes,
                           const Fingerprints& earlier);

/// What a model keeps, beside what the `earlier` model that it began as kept. Of each photo outside the test
/// split: its fingerprint, and its sketch unless sketches cannot tell different pictures of this set apart.
/// Of each test photo: a mark.
Fingerprints fingerprints_to_keep(const std::vector<Photo>& photos, const Groups& groups,
                                  const Fingerprints& earlier);

/// For each photo, whether `seen` has it, or has a picture of its group.
std::vector<bool> find_seen(const std::vector<Photo>& photos, const Groups& groups, const Fingerprints& seen);

}  // namespace snug
