#include <map>
#include <unordered_map>

#include <snug/data/copies/photo_groups.hpp>
#include <snug/data/disjoint_sets.hpp>

namespace snug {
namespace {

// Similarities above any that alignment gives.
constexpr float same_stem = 2, equal = 3;
constexpr std::array ever_stricter{0.93F, 0.97F, 0.99F, 0.998F, same_stem, equal};

}  // namespace

PhotoGroups::PhotoGroups(const std::vector<Photo>& photos, int classes) : photos_(photos), classes_(classes) {
  std::unordered_map<Fingerprint, std::vector<int>> equals;  // the first photo with each label
  std::map<std::pair<int, std::string>, int> first_with_stem;
  std::vector<std::vector<int>> distinct(classes);
  for (int i = 0; i < std::ssize(photos); ++i) {
    const PhotoFile& file = photos[i].file;
    std::vector<int>& firsts = equals[photos[i].fingerprint];
    if (!firsts.empty()) links_.push_back({firsts[0], i, equal});
    if (std::ranges::none_of(firsts, [&](int first) { return photos[first].file.label == file.label; })) {
      if (firsts.size() == 1) contradictions_.push_back(links_.back());
      firsts.push_back(i);
      distinct[file.label].push_back(i);
    }
    const std::string name = file.path.filename();
    if (const std::size_t stem_end = name.find(".rf."); stem_end != std::string::npos) {
      const auto [first, is_first] = first_with_stem.try_emplace({file.label, name.substr(0, stem_end)}, i);
      if (!is_first) links_.push_back({first->second, i, same_stem});
    }
  }
  for (const std::vector<int>& members : distinct) link_near_copies(members);
}

void PhotoGroups::link_near_copies(const std::vector<int>& members) {
  std::vector<const Thumbnail*> thumbnails;
  std::vector<std::pair<std::string, int>> by_name;
  for (const int member : members) {
    by_name.emplace_back(photos_[member].file.path.filename(), thumbnails.size());
    thumbnails.push_back(&photos_[member].thumbnail);
  }
  // A camera numbers a burst in order, and most tools name a copy after its original.
  std::ranges::sort(by_name);
  std::vector<CopyLink> successive;
  for (std::size_t i = 1; i < by_name.size(); ++i)
    successive.push_back({by_name[i - 1].second, by_name[i].second});
  for (const auto [first, second, similarity] : find_copies(thumbnails, std::move(successive)))
    links_.push_back({members[first], members[second], similarity});
}

Groups PhotoGroups::join(const std::vector<float>& min_similarity_by_class) const {
  DisjointSets sets(photos_.size());
  for (const auto [first, second, similarity] : links_) {
    if (similarity >= min_similarity_by_class[photos_[first].file.label]) sets.join(first, second);
  }
  Groups groups(photos_.size());
  for (int i = 0; int& group : groups) group = sets.first_of(i++);
  return groups;
}

Groups PhotoGroups::all() const { return join(std::vector<float>(classes_)); }

/// For each class, whether one group has over nine tenths of its several training pictures.
std::vector<bool> PhotoGroups::single_scenes(const Groups& groups) const {
  std::map<std::pair<int, int>, int> group_sizes;  // by label and group
  std::vector<int> sizes(classes_), largest(classes_);
  for (std::size_t i = 0; i < photos_.size(); ++i) {
    const PhotoFile& file = photos_[i].file;
    if (file.part != train_part) continue;
    ++sizes[file.label];
    largest[file.label] = std::max(largest[file.label], ++group_sizes[{file.label, groups[i]}]);
  }
  std::vector<bool> single(classes_);
  for (int label = 0; label < classes_; ++label)
    single[label] = sizes[label] > 1 && 10 * largest[label] > 9 * sizes[label];
  return single;
}

PhotoGroups::ForSplitting PhotoGroups::for_splitting() const {
  std::vector<float> min_similarity(classes_);
  ForSplitting result{all()};
  for (const float stricter : ever_stricter) {
    const std::vector<bool> single = single_scenes(result.groups);
    if (std::ranges::find(single, true) == single.end()) break;
    for (int label = 0; label < classes_; ++label) {
      if (!single[label]) continue;
      if (min_similarity[label] == 0) result.single_scenes.push_back(label);
      min_similarity[label] = stricter;
    }
    result.groups = join(min_similarity);
  }
  return result;
}

}  // namespace snug
