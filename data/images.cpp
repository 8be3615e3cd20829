#include <algorithm>
#include <numeric>

#include <zlib.h>

#include <snug/data/image/formats.hpp>
#include <snug/data/images.hpp>
#include <snug/data/picture.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/random.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

const ImageFormat* format_of_folder(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder, unreadable))
    names.push_back(entry.path().filename());
  for (const ImageFormat& format : image_formats) {
    if (std::ranges::any_of(names, format.owns)) return &format;
  }
  return nullptr;
}

/// `folder`, or else its only subfolder with a data set, as unpacking an archive leaves it.
fs::path data_folder(const fs::path& folder) {
  if (format_of_folder(folder)) return folder;
  std::vector<fs::path> found;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    if (format_of_folder(entry.path())) found.push_back(entry.path());
  }
  if (unreadable) fail<InputError>(folder.string(), ": ", unreadable.message());
  if (found.size() == 1) return found[0];
  std::ranges::sort(found);
  if (!found.empty())
    fail<InputError>(folder.string(), ": holds several data sets; name one, such as ", found[0].string());
  fail<InputError>(folder.string(), ": holds no data set; expected class folders with photos, text, ",
                   expected_data_files);
}

ImageSet read_split(const fs::path& path, Split split) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) fail<InputError>(path.string(), ": ", error.message());
  if (fs::is_directory(status)) {
    const fs::path folder = data_folder(path);
    return format_of_folder(folder)->read(folder, split);
  }
  for (const ImageFormat& format : image_formats) {
    if (format.owns(path.filename()))
      return format.read(path.has_parent_path() ? path.parent_path() : ".", split);
  }
  fail<InputError>(
      path.string(),
      ": not a data set; expected text, or an unpacked folder: of class folders with photos, or of ",
      expected_data_files);
}

Fingerprint fingerprint_of(const ImageSet& images, int index) {
  return fingerprint(
      {reinterpret_cast<const char*>(images.image(index)), static_cast<std::size_t>(images.shape.count())});
}

}  // namespace

ImageSet load_images(const fs::path& path, Split split) {
  ImageSet images = read_split(path, split);
  images.framing.frame = Frame::squash;
  if (split == Split::test) return images;
  std::vector<Fingerprint> all(images.size());
  parallel_for(images.size(), [&](int i) { all[i] = fingerprint_of(images, i); });
  images.seen = Fingerprints(std::move(all));
  return images;
}

void append_unseen(const ImageSet& from, const Fingerprints& seen, ImageSet& to) {
  if (from.classes.size() > to.classes.size()) to.classes = from.classes;
  for (int i = 0; i < from.size(); ++i) {
    if (seen.contains(fingerprint_of(from, i))) continue;
    to.pixels.insert(to.pixels.end(), from.image(i), from.image(i + 1));
    to.labels.push_back(from.labels[i]);
  }
}

int remove_seen(ImageSet& images, const Fingerprints& seen) {
  ImageSet unseen{.shape = images.shape, .framing = images.framing};
  unseen.pixels.reserve(images.pixels.size());
  append_unseen(images, seen, unseen);
  const int count = images.size();
  images = std::move(unseen);
  return count - images.size();
}

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::uint32_t checksum(const ImageSet& images) {
  return checksum_of(images.pixels) ^ checksum_of(images.labels);
}

bool holds_images(const fs::path& path) {
  std::error_code unreadable;
  const auto is_data = [](const fs::path& entry) { return format_of_folder(entry) != nullptr; };
  return is_data(path) || std::any_of(fs::directory_iterator(path, unreadable), {}, is_data);
}

Subset Subset::whole(const ImageSet& images) {
  Subset all{&images, std::vector<int>(images.labels.size())};
  std::iota(all.indices.begin(), all.indices.end(), 0);
  return all;
}

Subset Subset::slice(int start, int count) const {
  return {images,
          {indices.begin() + std::min(start, size()), indices.begin() + std::min(start + count, size())}};
}

const ImageSet& ImageSet::at_size(const MapShape& wanted) const {
  if (framing.front_end && wanted == MapShape{1, 1, shape.channels}) return *this;  // a row for each run
  const auto found = std::ranges::find(smaller, wanted, &ImageSet::shape);
  if (wanted != shape && found == smaller.end())
    fail<InputError>("the model takes pictures of ", wanted, ", but these are ", shape);
  return wanted == shape ? *this : *found;
}

ImageSet resized(const ImageSet& images, const InputShape& shape) {
  ImageSet result{.shape = shape,
                  .pixels = std::vector<std::uint8_t>(images.size() * shape.count()),
                  .labels = images.labels,
                  .classes = images.classes,
                  .held_out = images.held_out,
                  .files = images.files,
                  .groups = images.groups,
                  .framing = shape.framing,
                  .seen = images.seen};
  parallel_for(images.size(), [&](int i) {
    std::ranges::copy(fit_picture({images.shape, {images.image(i), images.image(i + 1)}}, shape).pixels,
                      result.pixels.begin() + i * shape.count());
  });
  return result;
}

Subset Subset::balanced() const {
  std::vector<int> counts(images->classes.size());
  for (const int index : indices) ++counts.at(images->labels[index]);
  Subset result{images};
  for (const int maximum = std::ranges::max(counts); const int index : indices) {
    const int own = counts[images->labels[index]];
    result.indices.insert(result.indices.end(), std::min((maximum + own / 2) / own, 30), index);
  }
  return result;
}

TrainingData hold_out_validation(const ImageSet& images) {
  if (images.size() < 2) fail<InputError>("training needs at least 2 pictures, got ", images.size());
  const int one_in = std::min(images.size(), std::max(10, images.size() / 5000));
  Random random(0);
  std::vector<int> order = Subset::whole(images).indices;
  random.shuffle(order);
  std::ranges::stable_sort(order, {}, [&](int index) { return images.labels[index]; });

  TrainingData data{{&images}, {&images}};
  for (int position = 1; const int index : order) {
    const bool held_out = images.held_out.empty() ? position++ % one_in == 0 : images.held_out[index];
    (held_out ? data.validation : data.train).indices.push_back(index);
  }
  data = {data.train.balanced(), data.validation.balanced()};
  random.shuffle(data.validation.indices);  // so that any slice of it has every class
  return data;
}

}  // namespace snug
