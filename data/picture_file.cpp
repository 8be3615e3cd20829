#include <algorithm>
#include <cctype>
#include <charconv>
#include <climits>
#include <memory>

#include <libexif/exif-data.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <snug/data/jpeg.hpp>
#include <snug/data/picture_file.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/shape.hpp>

namespace snug {
namespace {

constexpr long long most_pixels = 250'000'000;

const unsigned char* data_of(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

void require_size(int width, int height) {
  if (width < 1 || height < 1 || static_cast<long long>(width) * height > most_pixels) {
    fail<InputError>("a picture of ", width, "x", height, " is empty or over the limit of ",
                     most_pixels / 1'000'000, " megapixels");
  }
}

/// So that a few bytes cannot claim gigabytes.
template <int PixelsPerByte>
void require_plausible(const MapShape& shape, std::size_t bytes) {
  require_size(shape.width, shape.height);
  if (static_cast<std::size_t>(shape.pixels() / PixelsPerByte) > bytes)
    fail<InputError>("truncated: ", bytes, " bytes cannot hold a picture of ", shape.width, "x",
                     shape.height);
}

/// P5 (binary) or P2 (text).
Picture decode_pgm(std::string_view bytes) {
  const bool binary = bytes[1] == '5';
  bytes.remove_prefix(2);
  const auto number = [&] {
    while (!bytes.empty() && (bytes[0] == '#' || std::isspace(data_of(bytes)[0]) != 0)) {
      bytes.remove_prefix(bytes[0] == '#' ? std::min(bytes.find_first_of("\r\n"), bytes.size()) : 1);
    }
    int value = 0;
    const auto [end, error] = std::from_chars(bytes.begin(), bytes.end(), value);
    if (error != std::errc() || value < 0) fail<InputError>("truncated or damaged PGM: expected a number");
    bytes.remove_prefix(end - bytes.begin());
    return value;
  };
  const int width = number(), height = number(), maximum = number();
  require_size(width, height);
  if (maximum < 1 || maximum > 65535) fail<InputError>("damaged PGM: its largest value is ", maximum);
  const std::size_t count = static_cast<std::size_t>(width) * height, size = binary && maximum > 255 ? 2 : 1;
  if (bytes.size() < 1 + count * size) fail<InputError>("truncated PGM");

  Picture picture{{height, width, 1}, std::vector<std::uint8_t>(count)};
  for (const unsigned char* at = data_of(bytes) + 1; std::uint8_t & pixel : picture.pixels) {
    const int value = !binary ? number() : size == 1 ? at[0] : at[0] * 256 + at[1];
    pixel = static_cast<std::uint8_t>((std::min(value, maximum) * 255 + maximum / 2) / maximum);
    at += size;
  }
  return picture;
}

/// stb_image fills the missing rows of a BMP with black, and does not complain.
void require_whole_bmp(std::string_view bytes, int width, int height) {
  const auto field = [&](std::size_t at) {
    return at + 1 < bytes.size() ? data_of(bytes)[at] + 256LL * data_of(bytes)[at + 1] : 0;
  };
  const long long bits = field(field(14) == 12 ? 24 : 28), start = field(10) + 65536 * field(12);
  const long long row = (width * bits + 31) / 32 * 4, last_row = (width * bits + 7) / 8;
  if (std::ssize(bytes) < start + row * (height - 1) + last_row) fail<InputError>("truncated BMP");
}

/// EXIF's 1 to 8.
int orientation(std::string_view jpeg) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(data_of(jpeg), static_cast<unsigned>(jpeg.size())), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  const int value =
      entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) : 1;
  return value >= 1 && value <= 8 ? value : 1;
}

Picture upright_on_white(const unsigned char* stored, const MapShape& shape, int orientation) {
  const bool transposed = orientation >= 5, alpha = shape.channels % 2 == 0;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Picture picture{{transposed ? shape.width : shape.height, transposed ? shape.height : shape.width,
                   shape.channels - int{alpha}}};
  if (orientation == 1 && !alpha) return {shape, {stored, stored + shape.count()}};
  picture.pixels.resize(picture.shape.count());
  std::uint8_t* to = picture.pixels.data();
  for (int y = 0; y < picture.shape.height; ++y) {
    for (int x = 0; x < picture.shape.width; ++x) {
      const int row = transposed ? x : y, column = transposed ? y : x;
      const unsigned char* from = stored + (Index{from_bottom ? shape.height - 1 - row : row} * shape.width +
                                            (from_right ? shape.width - 1 - column : column)) *
                                               shape.channels;
      const int opacity = alpha ? from[shape.channels - 1] : 255;
      for (int c = 0; c < picture.shape.channels; ++c)
        *to++ = static_cast<std::uint8_t>(255 - ((255 - from[c]) * opacity + 127) / 255);
    }
  }
  return picture;
}

}  // namespace

Picture decode_picture(std::string_view bytes, int side, ValueRange /*range*/) {
  if (bytes.starts_with("P5") || bytes.starts_with("P2")) return decode_pgm(bytes);
  const bool jpeg = bytes.starts_with("\xFF\xD8"), bmp = bytes.starts_with("BM");
  if (!jpeg && !bmp && !bytes.starts_with("\x89PNG")) fail<InputError>("not a JPEG, PNG, BMP or PGM picture");
  if (bytes.size() > 2'000'000'000) fail<InputError>("the file is over the limit of 2 GB");

  if (jpeg) {
    // The same for every side up to 128, so that one decoding serves all that a search tries.
    const int least_side = side > 0 ? std::max(360, side * 14 / 5) : INT_MAX;
    const Picture stored =
        decode_jpeg(bytes, least_side, require_plausible<8 * 64>);  // a bit for each 8x8 block
    return upright_on_white(stored.pixels.data(), stored.shape, orientation(bytes));
  }

  MapShape shape;
  const int size = static_cast<int>(bytes.size());
  if (stbi_info_from_memory(data_of(bytes), size, &shape.width, &shape.height, &shape.channels) != 0) {
    shape.height =
        static_cast<int>(std::min(std::llabs(shape.height), most_pixels + 1));  // negative in a top-down BMP
    require_size(shape.width, shape.height);
    if (bmp) require_whole_bmp(bytes, shape.width, shape.height);
    require_plausible<8 * 1032>(shape, bytes.size());  // deflate shrinks a bit a pixel at most 1,032 times
  }
  const std::unique_ptr<unsigned char, void (*)(void*)> stored(
      stbi_load_from_memory(data_of(bytes), size, &shape.width, &shape.height, &shape.channels, 0),
      stbi_image_free);
  if (!stored)
    fail<InputError>("truncated, damaged or unsupported ", bmp ? "BMP" : "PNG", " (", stbi_failure_reason(),
                     ")");
  return upright_on_white(stored.get(), shape, 1);
}

IdentifiedPicture decode_and_identify(std::string_view bytes, int side, ValueRange range) {
  const Picture picture = decode_picture(bytes, side, range);
  return {picture,
          fingerprint({reinterpret_cast<const char*>(picture.pixels.data()), picture.pixels.size()})};
}

Picture decode_for(std::string_view bytes, const InputShape& shape) {
  return fit_picture(decode_picture(bytes, std::max(shape.height, shape.width), shape.framing.range), shape);
}

MapShape picture_size(std::string_view bytes) { return decode_picture(bytes).shape; }

std::optional<ValueRange> value_range(std::string_view /*bytes*/) { return std::nullopt; }

std::string encode_jpeg(const Picture& picture) {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
  };
  stbi_write_jpg_to_func(append, &bytes, picture.shape.width, picture.shape.height, picture.shape.channels,
                         picture.pixels.data(), 95);
  return bytes;
}

}  // namespace snug
