#include <atomic>
#include <cmath>

#include <snug/data/image/photo_files.hpp>
#include <snug/data/images.hpp>
#include <snug/data/io/byte_reader.hpp>
#include <snug/data/picture_file.hpp>
#include <snug/tensor/statistics.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr std::size_t surveyed_files = 101, largest_file = 2'000'000'000;

/// Calls `body(index, bytes)` for each file, on every thread. Returns, for each, the cause if it failed.
template <class Body>
std::vector<std::string> read_each(const std::vector<PhotoFile>& files, const Body& body,
                                   const FileProgress& progress = {}) {
  const int count = static_cast<int>(files.size());
  std::vector<std::string> errors(count);
  std::atomic<int> next = 0;  // files differ too much in size for equal shares
  parallel_for(threads(), [&](int thread) {
    for (int i = next++; i < count; i = next++) {
      std::string subject;  // a reader's own errors name the file already
      try {
        const std::string bytes = ByteReader(files[i].path).read_all(largest_file);
        subject = files[i].path.string() + ": ";
        body(i, bytes);
      } catch (const InputError& error) {
        errors[i] = subject + error.what();
      }
      if (progress && thread == 0) progress(i + 1, count);
    }
  });
  return errors;
}

/// One band for all pictures, so that a warm scene stays brighter than a cold one. It covers all but the most
/// extreme hundredth of them.
ValueRange common_range(const std::vector<PhotoFile>& files) {
  std::vector<std::optional<ValueRange>> ranges(files.size());
  read_each(files, [&](int i, const std::string& bytes) { ranges[i] = value_range(bytes); });
  std::vector<double> lows, highs;
  for (const std::optional<ValueRange>& range : ranges) {
    if (!range) continue;
    lows.push_back(range->low);
    highs.push_back(range->high);
  }
  if (lows.empty()) return {};
  const auto low = static_cast<int>(quantile(lows, 0.01)), high = static_cast<int>(quantile(highs, 0.99));
  return low < high ? ValueRange{low, high} : ValueRange{};
}

}  // namespace

PhotoSurvey survey_photos(const PhotoLayout& layout, bool square) {
  std::vector<PhotoFile> files = layout.files, sample;
  if (std::ranges::count(files, train_part, &PhotoFile::part) > 0)
    std::erase_if(files, [](const PhotoFile& file) { return file.part != train_part; });
  const std::size_t count = std::min(files.size(), surveyed_files);
  for (std::size_t i = 0; i < count; ++i) sample.push_back(files[i * files.size() / count]);

  std::vector<MapShape> sizes(count, {0, 0});
  std::atomic<bool> has_16_bits = false;
  read_each(sample, [&](int i, const std::string& bytes) {
    sizes[i] = picture_size(bytes);
    if (!has_16_bits && value_range(bytes)) has_16_bits = true;
  });
  std::erase_if(sizes, [](const MapShape& size) { return size.height == 0; });
  if (sizes.empty()) return {};  // decoding will say why

  const auto of_sizes = [&](double share, const auto& figure) {
    std::vector<double> values(sizes.size());
    std::ranges::transform(sizes, values.begin(), figure);
    return quantile(values, share);
  };
  constexpr double nearly_square = 0.08;
  double aspect = of_sizes(0.5, [](const MapShape& size) { return 1.0 * size.width / size.height; });
  if (square || std::abs(std::log(aspect)) < nearly_square) aspect = 1;
  const auto filled_height = [&](const MapShape& size) {
    return std::min<double>(size.height, size.width / aspect);
  };
  const auto whole = [](double length) { return std::max(1, static_cast<int>(length + 1e-6)); };
  return {.usual = {whole(of_sizes(0.5, &MapShape::height)), whole(of_sizes(0.5, &MapShape::width))},
          .proportions = {4096, whole(4096 * std::min(aspect, 100.0))},
          .safe_height = whole(of_sizes(0.1, filled_height)),
          .range = has_16_bits ? common_range(files) : ValueRange{}};
}

std::vector<Photo> decode_photos(const std::vector<PhotoFile>& files, const std::vector<InputShape>& sizes,
                                 std::vector<std::string>& unreadable, const FileProgress& progress) {
  const InputShape& largest = sizes.back();
  std::vector<Photo> photos(files.size());
  const auto decode = [&](int i, const std::string& bytes) {
    const auto [picture, fingerprint] =
        decode_and_identify(bytes, std::max(largest.height, largest.width), largest.framing.range);
    Photo& photo = photos[i] = {
        .file = files[i],
        .thumbnail = Thumbnail(picture),
        .fingerprint = fingerprint,
        .file_checksum = checksum(bytes),
        .enlarged = picture.shape.height < largest.height && picture.shape.width < largest.width};
    for (InputShape size : sizes) {
      if (size.channels == 0) size.channels = picture.shape.channels;
      photo.sizes.push_back(fit_picture(picture, size));
    }
  };
  for (std::string& error : read_each(files, decode, progress)) {
    if (!error.empty()) unreadable.push_back(std::move(error));
  }
  std::erase_if(photos, [](const Photo& photo) { return photo.sizes.empty(); });
  std::ranges::sort(photos, {}, [](const Photo& photo) {
    return std::tie(photo.file_checksum, photo.file.label, photo.file.path);
  });
  return photos;
}

}  // namespace snug
