#include <map>

#include <snug/data/copies/photo_splits.hpp>
#include <snug/data/copies/sketch.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr double test_share = 0.15, validation_share = 0.12, max_held_out = 5000;

/// How a model remembers a photo that tested it. It must differ from the photo's own fingerprint, which means
/// "seen".
Fingerprint test_mark(const Photo& photo) { return photo.fingerprint ^ 0x7E57'7E57'7E57; }

bool has(const std::vector<Photo>& photos, Part part) {
  return std::ranges::any_of(photos, [&](const Photo& photo) { return photo.file.part == part; });
}

void test_on_validation(std::vector<Photo>& photos) {
  for (Photo& photo : photos) {
    if (photo.file.part == validation_part) photo.file.part = test_part;
  }
}

/// Moves whole groups of training pictures to `part` until it has `share` of each class.
void hold_out(std::vector<Photo>& photos, const Groups& groups, int classes, Part part, double share) {
  std::vector<std::map<int, std::vector<Photo*>>> by_class(classes);
  for (std::size_t i = 0; i < photos.size(); ++i) {
    if (photos[i].file.part == train_part)
      by_class[photos[groups[i]].file.label][groups[i]].push_back(&photos[i]);
  }
  share = std::min(share, max_held_out / static_cast<double>(photos.size()));
  for (const auto& own : by_class) {
    double wanted = 0;
    for (const auto& [first, members] : own) wanted += share * static_cast<double>(members.size());
    std::vector<const std::vector<Photo*>*> taken;
    const std::vector<Photo*>* smallest = nullptr;
    for (const auto& [first, members] : own) {
      if (!smallest || members.size() < smallest->size()) smallest = &members;
      if (static_cast<double>(members.size()) > wanted + 0.5) continue;
      taken.push_back(&members);
      wanted -= static_cast<double>(members.size());
    }
    if (taken.empty() && own.size() > 1) taken.push_back(smallest);
    for (const std::vector<Photo*>* members : taken) {
      for (Photo* photo : *members) photo->file.part = part;
    }
  }
}

/// The photos of `part` that share a group with a picture of an earlier part.
std::vector<Photo*> leaked(std::vector<Photo>& photos, const Groups& groups, Part part) {
  std::vector<bool> used(photos.size());
  for (std::size_t i = 0; i < photos.size(); ++i) {
    if (photos[i].file.part < part) used[groups[i]] = true;
  }
  std::vector<Photo*> copies;
  for (std::size_t i = 0; i < photos.size(); ++i) {
    if (photos[i].file.part == part && used[groups[i]]) copies.push_back(&photos[i]);
  }
  return copies;
}

/// The photos that tested an earlier model test this one too, with a share of those that are new to it.
void continue_test_split(std::vector<Photo>& photos, const Groups& groups, int classes,
                         const Fingerprints& earlier) {
  const std::vector<bool> seen = find_seen(photos, groups, earlier);
  std::vector<bool> has_tested(photos.size());  // by group
  for (std::size_t i = 0; i < photos.size(); ++i) {
    if (earlier.contains(test_mark(photos[i]))) has_tested[groups[i]] = true;
  }
  // The seen ones stand aside while the new ones are split.
  for (std::size_t i = 0; i < photos.size(); ++i)
    photos[i].file.part = seen[i] ? validation_part : has_tested[groups[i]] ? test_part : train_part;
  hold_out(photos, groups, classes, test_part, test_share);
  for (std::size_t i = 0; i < photos.size(); ++i) {
    if (seen[i]) photos[i].file.part = train_part;
  }
}

/// Whether, in a sample, hardly any sketch resembles one of another group. With a fixed camera they all do.
bool are_distinctive(const std::vector<Sketch>& sketches, const Groups& groups) {
  constexpr std::size_t sample = 400;
  const std::size_t count = std::min(sketches.size(), sample);  // the photos are in a random order
  std::size_t confusable = 0;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j)
      confusable += groups[i] != groups[j] && sketches[i].resembles(sketches[j]);
  }
  return 100 * confusable <= count;
}

}  // namespace

void prefer_test_split(std::vector<Photo>& photos) {
  if (!has(photos, test_part)) test_on_validation(photos);
}

SplitNotes complete_splits(std::vector<Photo>& photos, const PhotoGroups& groups, int classes,
                           const Fingerprints& earlier) {
  SplitNotes notes;
  PhotoGroups::ForSplitting split = groups.for_splitting();
  const auto all_tests_leak = [&] {
    const auto tests =
        std::ranges::count(photos, test_part, [](const Photo& photo) { return photo.file.part; });
    return tests > 0 && std::ssize(leaked(photos, split.groups, test_part)) == tests;
  };
  if (all_tests_leak()) test_on_validation(photos);  // the two folders may be the same
  if (all_tests_leak()) {
    for (Photo& photo : photos) photo.file.part = train_part;
    split = groups.for_splitting();
    notes.pooled = true;
  }
  notes.single_scenes = split.single_scenes;
  for (Photo* photo : leaked(photos, split.groups, validation_part)) photo->file.part = train_part;
  if (!has(photos, test_part)) {
    earlier.empty() ? hold_out(photos, split.groups, classes, test_part, test_share)
                    : continue_test_split(photos, split.groups, classes, earlier);
  }
  if (!has(photos, validation_part))
    hold_out(photos, groups.for_splitting().groups, classes, validation_part, validation_share);
  return notes;
}

Fingerprints fingerprints_to_keep(const std::vector<Photo>& photos, const Groups& groups,
                                  const Fingerprints& earlier) {
  std::vector<Fingerprint> values = earlier.values();
  std::vector<Sketch> sketches;
  Groups their_groups;
  for (std::size_t i = 0; i < photos.size(); ++i) {
    const bool tests = photos[i].file.part == test_part;
    values.push_back(tests ? test_mark(photos[i]) : photos[i].fingerprint);
    if (tests) continue;
    sketches.emplace_back(photos[i].thumbnail);
    their_groups.push_back(groups[i]);
  }
  if (are_distinctive(sketches, their_groups)) {
    for (const Sketch& sketch : sketches) values.push_back(sketch.fingerprint());
  }
  return Fingerprints(std::move(values));
}

std::vector<bool> find_seen(const std::vector<Photo>& photos, const Groups& groups,
                            const Fingerprints& seen) {
  std::vector<char> known(photos.size());
  parallel_for(static_cast<int>(photos.size()), [&](int i) {
    known[i] = seen.contains(photos[i].fingerprint) || Sketch(photos[i].thumbnail).is_in(seen) ? 1 : 0;
  });
  for (std::size_t i = 0; i < photos.size(); ++i) {
    if (known[i] != 0) known[groups[i]] = 1;
  }
  std::vector<bool> result;
  for (const int group : groups) result.push_back(known[group] != 0);
  return result;
}

}  // namespace snug
