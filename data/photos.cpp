#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <utility>

#include <malloc.h>

#include <snug/data/byte_reader.hpp>
#include <snug/data/near_copies.hpp>
#include <snug/data/photo_layout.hpp>
#include <snug/data/photos.hpp>
#include <snug/data/picture_file.hpp>
#include <snug/tensor/random.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr double most_bytes = 350e6;

struct Photo {
  PhotoFile file;
  std::vector<Picture> sizes;  // each grey or in colour, as the file is
  Thumbnail thumbnail{};
  std::uint32_t fingerprint = 0;
  std::string error;
};

void decode(Photo& photo, const std::vector<int>& sides, int channels) try {
  ByteReader file(photo.file.path);
  const std::string bytes = file.read_all(2'000'000'000);
  photo.fingerprint = checksum(bytes);
  Picture picture;
  try {
    picture = decode_picture(bytes, sides.back());
  } catch (const InputError& error) {
    file.refuse(error.what());
  }
  for (const int side : sides)
    photo.sizes.push_back(
        fit_picture(picture, {side, side, channels > 0 ? channels : picture.shape.channels}));
  std::ranges::copy(fit_picture(picture, {8, 8, 3}).pixels, photo.thumbnail.begin());
} catch (const InputError& error) {
  photo.error = error.what();
}

/// The loosest grouping that leaves every class enough groups to split. Plain objects on one background are
/// all near.
std::vector<int> groups_of(const std::vector<Photo>& photos, int classes) {
  std::vector<Thumbnail> thumbnails;
  thumbnails.reserve(photos.size());
  for (const Photo& photo : photos) thumbnails.push_back(photo.thumbnail);
  std::vector<int> groups;
  for (const double tolerance : {0.3, 0.15, 0.07, 0.03, 0.0}) {
    groups = group_near_copies(thumbnails, tolerance);
    std::vector<int> led(classes), sizes(photos.size());
    for (std::size_t i = 0; i < photos.size(); ++i)
      led[photos[groups[i]].file.label] += sizes[groups[i]]++ == 0;
    if (std::ranges::min(led) >= 3 && std::ranges::max(sizes) <= std::max<Index>(1, std::ssize(photos) / 3))
      break;
  }
  return groups;
}

/// Moves whole groups of training pictures to `part` until it has `share` of each class.
void hold_out(std::vector<Photo>& photos, const std::vector<int>& groups, int classes, Part part,
              double share) {
  std::vector<std::map<int, std::vector<Photo*>>> by_class(classes);
  for (std::size_t i = 0; i < photos.size(); ++i) {
    if (photos[i].file.part == train_part)
      by_class[photos[groups[i]].file.label][groups[i]].push_back(&photos[i]);
  }
  share = std::min(share, 5000.0 / static_cast<double>(photos.size()));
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

/// Takes the pictures out of `photos`, so that they are never held twice.
ImageSet gather(std::vector<Photo>& photos, bool test, const std::vector<int>& sides, int channels,
                const std::vector<std::string>& classes) {
  const auto wanted = [&](const Photo& photo) { return (photo.file.part == test_part) == test; };
  std::vector<ImageSet> sets;
  for (std::size_t size = 0; size < sides.size(); ++size) {
    ImageSet& set =
        sets.emplace_back(ImageSet{.shape = {sides[size], sides[size], channels}, .classes = classes});
    set.pixels.reserve(std::ranges::count_if(photos, wanted) * set.shape.count());
    for (Photo& photo : photos) {
      if (!wanted(photo)) continue;
      const Picture picture = fit_picture(std::exchange(photo.sizes[size], {}), set.shape);
      set.pixels.insert(set.pixels.end(), picture.pixels.begin(), picture.pixels.end());
      set.labels.push_back(photo.file.label);
      if (test) set.files.push_back(photo.file.path.filename());
      set.held_out.push_back(photo.file.part == validation_part);
      if (set.size() % 256 == 0) malloc_trim(0);  // or the heap would keep the small blocks that are now free
    }
  }
  ImageSet largest = std::move(sets.back());
  sets.pop_back();
  largest.smaller = std::move(sets);
  return largest;
}

}  // namespace

Photos load_photos(const std::filesystem::path& folder, std::vector<int> sides, int channels,
                   const std::function<void(int, int)>& progress) {
  PhotoLayout layout = find_photos(folder);
  const int count = static_cast<int>(layout.files.size()), classes = static_cast<int>(layout.classes.size());
  const auto bytes = [&] {
    double all = 0;
    for (const int side : sides) all += 3.0 * side * side * count;
    return all;
  };
  while (sides.size() > 1 && bytes() > most_bytes) sides.pop_back();

  std::vector<Photo> photos(count);
  std::atomic<int> next = 0;
  parallel_for(threads(), [&](int thread) {
    for (int i = next++; i < count; i = next++) {
      photos[i].file = std::move(layout.files[i]);
      decode(photos[i], sides, channels);
      if (progress && thread == 0) progress(i + 1, count);
    }
  });

  Photos result;
  for (const Photo& photo : photos) {
    if (!photo.error.empty()) result.unreadable.push_back(photo.error);
  }
  std::erase_if(photos, [](const Photo& photo) { return !photo.error.empty(); });
  // By their contents, which shuffles them the same way whatever they are called.
  std::ranges::stable_sort(photos, {},
                           [](const Photo& photo) { return std::pair(photo.fingerprint, photo.file.label); });
  const auto has = [&](Part part) {
    return std::ranges::any_of(photos, [&](const Photo& photo) { return photo.file.part == part; });
  };
  const auto require_training_pictures = [&](int fewest) {
    std::vector<int> counts(classes);
    for (const Photo& photo : photos) counts[photo.file.label] += photo.file.part == train_part;
    if (const auto least = std::ranges::min_element(counts); *least < fewest) {
      fail<InputError>(folder.string(), ": the class '", layout.classes[least - counts.begin()], "' has ",
                       *least, " readable pictures to train on; ", photo_layout_advice,
                       result.unreadable.empty() ? "" : ". Unreadable, such as " + result.unreadable[0]);
    }
  };
  require_training_pictures(3 - int{has(validation_part)} - int{has(test_part)});

  const std::vector<int> groups = groups_of(photos, classes);
  // Where the user held out only one split, that is the one that no choice may touch.
  const bool tests_on_validation = !has(test_part);
  for (Photo& photo : photos) {
    if (tests_on_validation && photo.file.part == validation_part) photo.file.part = test_part;
  }
  if (!has(test_part)) hold_out(photos, groups, classes, test_part, 0.15);
  if (!has(validation_part)) hold_out(photos, groups, classes, validation_part, 0.12);
  require_training_pictures(1);
  if (!has(validation_part) || !has(test_part))
    fail<InputError>(folder.string(), ": too many pictures are copies of each other; ", photo_layout_advice);

  std::set<int> seen_in_training;
  for (int i = 0; const Photo& photo : photos) {
    if (photo.file.part != test_part) seen_in_training.insert(groups[i]);
    result.near_copies += groups[i] != i;
    ++i;
  }
  for (int i = 0; const Photo& photo : photos)
    result.leaks += seen_in_training.contains(groups[i++]) && photo.file.part == test_part;
  for (const Photo& photo : photos) channels = std::max(channels, photo.sizes[0].shape.channels);
  result.train = gather(photos, false, sides, channels, layout.classes);
  result.test = gather(photos, true, sides, channels, layout.classes);
  return result;
}

}  // namespace snug
