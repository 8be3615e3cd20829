// Photos that are copies of each other form a group, which a split keeps on one side.
#pragma once

#include <snug/data/copies/near_copies.hpp>
#include <snug/data/image/photo_files.hpp>

namespace snug {

/// For each photo, the index of the first photo in its group.
using Groups = std::vector<int>;

class PhotoGroups {
 public:
  /// Links equal pictures and, within each class, near copies and files with one stem before ".rf.", as
  /// Roboflow names a photo's augmented forms. Near copies with different labels cannot raise a score.
  /// `photos` must outlive this, and only their parts may change.
  PhotoGroups(const std::vector<Photo>& photos, int classes);

  /// By every link.
  Groups all() const;

  struct ForSplitting {
    Groups groups;
    std::vector<int> single_scenes;  // the labels of the classes that needed a stricter rule
  };
  /// The same, except in a class whose training pictures are nearly all one group, as from a single burst or
  /// a fixed camera. To leave something to hold out, that class alone keeps just its closest links.
  ForSplitting for_splitting() const;

  /// The first two photos of each set of equal pictures that has several labels.
  const std::vector<CopyLink>& contradictions() const { return contradictions_; }

 private:
  void link_near_copies(const std::vector<int>& members);
  Groups join(const std::vector<float>& min_similarity_by_class) const;
  std::vector<bool> single_scenes(const Groups& groups) const;

  const std::vector<Photo>& photos_;
  int classes_;
  std::vector<CopyLink> links_, contradictions_;
};

}  // namespace snug
