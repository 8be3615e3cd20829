#include <algorithm>
#include <utility>

#include <malloc.h>

#include <snug/data/copies/photo_splits.hpp>
#include <snug/data/photos.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// A decoded folder on its way to two sets.
class PhotoLoader {
 public:
  PhotoLoader(const PhotoLayout& layout, std::vector<InputShape> sizes, const FileProgress& progress)
      : classes_(layout.classes),
        sizes_(std::move(sizes)),
        result_{.warnings = layout.warnings},
        photos_(decode_photos(layout.files, sizes_, result_.unreadable, progress)),
        groups_(photos_, static_cast<int>(classes_.size())) {
    prefer_test_split(photos_);
    note_contradictions();
  }

  Photos for_training(const Fingerprints& earlier) {
    if (const std::string problem = problem_for_training(); !problem.empty()) refuse(problem);
    split(earlier);
    if (!earlier.empty() && count(test_part) == result_.leaks)
      fail<InputError>(
          "the model to start from has learnt from all of these pictures, so none can test it; add new ones");
    if (count(validation_part) == 0 || count(test_part) == result_.leaks || !problem_for_training().empty())
      refuse("too many pictures are copies of each other");
    if (const auto enlarged = std::ranges::count(photos_, true, &Photo::enlarged))
      warn(enlarged, " pictures are smaller than ", sizes_.back().width, "x", sizes_.back().height,
           ", and had to be enlarged.");
    return gather_both();
  }

  Photos unseen_by(const Fingerprints& seen) {
    if (photos_.empty()) refuse("no picture can be read");
    if (seen.empty() && problem_for_training().empty()) {
      split({});
      return gather_both();
    }
    const std::vector<bool> known = find_seen(photos_, groups_.for_splitting().groups, seen);
    for (std::size_t i = 0; i < photos_.size(); ++i) photos_[i].file.part = known[i] ? train_part : test_part;
    return gather_both();
  }

 private:
  template <class... Parts>
  void warn(const Parts&... parts) {
    std::ostringstream sentence;
    (sentence << ... << parts);
    result_.warnings.push_back(sentence.str());
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    fail<InputError>(problem, "; ", photo_layout_advice,
                     result_.unreadable.empty() ? "" : ". Unreadable, such as " + result_.unreadable[0]);
  }

  Index count(Part part) const {
    return std::ranges::count(photos_, part, [](const Photo& photo) { return photo.file.part; });
  }

  /// Empty if there is none. A class needs a picture for training, and one for each split still to be made.
  std::string problem_for_training() const {
    if (classes_.size() == 1) return "holds only the class '" + classes_[0] + "'";
    std::vector<int> counts(classes_.size());
    for (const Photo& photo : photos_) counts[photo.file.label] += photo.file.part == train_part;
    const auto least = std::ranges::min_element(counts);
    if (*least >= 1 + int{count(validation_part) == 0} + int{count(test_part) == 0}) return "";
    return "the class '" + classes_[least - counts.begin()] + "' has " +
           (*least == 0 ? "no" : std::to_string(*least)) + " readable pictures to train on";
  }

  void note_contradictions() {
    constexpr std::size_t max_named = 20;
    const std::vector<CopyLink>& pairs = groups_.contradictions();
    for (const CopyLink& pair : std::span(pairs).first(std::min(pairs.size(), max_named))) {
      const PhotoFile &first = photos_[pair.first].file, &second = photos_[pair.second].file;
      warn("The same picture has different labels: ", first.path.string(), " is '", classes_[first.label],
           "' and ", second.path.string(), " is '", classes_[second.label], "'.");
    }
    if (pairs.size() > max_named) warn("In all, ", pairs.size(), " pictures have more than one label.");
  }

  /// Completes the splits, and drops the test pictures that a model would recognise as seen.
  void split(const Fingerprints& earlier) {
    const Groups groups = groups_.for_splitting().groups;
    const SplitNotes notes = complete_splits(photos_, groups_, static_cast<int>(classes_.size()), earlier);
    if (notes.pooled)
      warn(
          "Every picture of the test folder has a near copy in training, and would make the score too good. "
          "So the folders are pooled, and split afresh.");
    for (const int label : notes.single_scenes)
      warn("Nearly all pictures of '", classes_[label],
           "' are near copies of each other, as from one burst or a fixed camera. Its score holds for that "
           "scene alone.");

    seen_ = fingerprints_to_keep(photos_, groups, earlier);
    const std::vector<bool> known = find_seen(photos_, groups, seen_);
    for (std::size_t i = 0; i < photos_.size(); ++i) {
      if (!known[i] || photos_[i].file.part != test_part) continue;
      photos_[i].sizes.clear();
      ++result_.leaks;
    }
    if (result_.leaks > 0)
      warn(result_.leaks,
           " test pictures have a near copy in training or validation. They would make the score too good, "
           "so it leaves them out.");
  }

  Photos gather_both() {
    int channels = 1;
    for (const Photo& photo : photos_) {
      if (!photo.sizes.empty()) channels = std::max(channels, photo.sizes[0].shape.channels);
    }
    for (InputShape& size : sizes_) size.channels = channels;
    const Groups groups = groups_.all();
    for (int i = 0; const int group : groups) result_.near_copies += group != i++;
    result_.train = gather(false, groups_.for_splitting().groups);
    result_.test = gather(true, groups);
    return std::move(result_);
  }

  /// Takes the pictures out of `photos_`, so that they are never held twice.
  ImageSet gather(bool test, const Groups& groups) {
    const auto wanted = [&](const Photo& photo) {
      return (photo.file.part == test_part) == test && !photo.sizes.empty();
    };
    std::vector<ImageSet> sets;
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      ImageSet& set = sets.emplace_back(
          ImageSet{.shape = sizes_[size], .classes = classes_, .framing = sizes_[size].framing});
      if (!test) set.seen = seen_;
      set.pixels.reserve(std::ranges::count_if(photos_, wanted) * set.shape.count());
      for (std::size_t i = 0; i < photos_.size(); ++i) {
        Photo& photo = photos_[i];
        if (!wanted(photo)) continue;
        const Picture picture = fit_picture(std::exchange(photo.sizes[size], {}), set.shape);
        set.pixels.insert(set.pixels.end(), picture.pixels.begin(), picture.pixels.end());
        set.labels.push_back(photo.file.label);
        set.held_out.push_back(photo.file.part == validation_part);
        const std::filesystem::path& path = photo.file.path;
        set.files.push_back(test ? path.filename() : path.parent_path().filename() / path.filename());
        set.groups.push_back(groups[i]);
        if (set.size() % 256 == 0)
          malloc_trim(0);  // or the heap would keep the small blocks that are now free
      }
    }
    ImageSet largest = std::move(sets.back());
    sets.pop_back();
    largest.smaller = std::move(sets);
    return largest;
  }

  std::vector<std::string> classes_;
  std::vector<InputShape> sizes_;
  Photos result_;
  std::vector<Photo> photos_;
  PhotoGroups groups_;
  Fingerprints seen_;
};

}  // namespace

Photos load_photos(const PhotoLayout& layout, PhotoSettings settings, const FileProgress& progress) {
  std::vector<int>& heights = settings.heights;
  const auto bytes = [&] {
    double pixels = 0;
    for (const int height : heights) pixels += at_resolution(settings.shape, height).pixels();
    return pixels * (settings.shape.channels == 1 ? 1 : 3) * static_cast<double>(layout.files.size());
  };
  while (heights.size() > 1 && bytes() > max_photo_bytes) heights.pop_back();
  // A network takes its proportions from the largest size, so the others must be rounded from that.
  const MapShape largest = at_resolution(settings.shape, heights.back());
  std::vector<InputShape> sizes;
  sizes.reserve(heights.size());
  for (const int height : heights) sizes.emplace_back(at_resolution(largest, height), settings.shape.framing);
  return PhotoLoader(layout, sizes, progress).for_training(settings.earlier);
}

Photos load_photos(const std::filesystem::path& folder, std::vector<int> sides, int channels,
                   const FileProgress& progress) {
  const PhotoLayout layout = find_photos(folder);
  const Framing framing{Frame::squash, survey_photos(layout).range};
  return load_photos(layout, {{{1, 1, channels}, framing}, std::move(sides)}, progress);
}

Photos load_unseen_photos(const PhotoLayout& layout, const InputShape& input, const Fingerprints& seen,
                          const FileProgress& progress) {
  return PhotoLoader(layout, {input}, progress).unseen_by(seen);
}

}  // namespace snug
