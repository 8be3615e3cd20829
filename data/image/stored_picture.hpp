// A picture as its file stores it, and the reader of each format. picture_file.hpp is their public face.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <snug/tensor/shape.hpp>
#include <snug/tensor/window.hpp>

namespace snug {

struct StoredPicture {
  MapShape shape;         // channels: grey, grey and alpha, RGB, or RGB and alpha
  int maximum = 255;      // the value of white; over 255, a value takes two bytes, the high one first
  std::string_view exif;  // inside the file's bytes, if it has any
  std::vector<std::uint8_t> bytes;  // [height][width][channel]

  bool has_alpha() const { return shape.channels % 2 == 0; }
  int colours() const { return shape.channels - int{has_alpha()}; }
  bool is_16_bit() const { return maximum > 255; }
  int value_16_bit(Index at) const { return bytes[2 * at] * 256 + bytes[2 * at + 1]; }
  void allocate() { bytes.resize(shape.count() * (is_16_bit() ? 2 : 1)); }
};

/// How much of a file to read. `header` leaves `StoredPicture::bytes` empty.
enum class ReadUpTo { header, pixels };

// Each reader throws an InputError with the cause.
StoredPicture read_png(std::string_view file, ReadUpTo up_to);
StoredPicture read_webp(std::string_view file, ReadUpTo up_to);
StoredPicture read_bmp(std::string_view file, ReadUpTo up_to);
/// PGM (P2, P5) and PPM (P3, P6).
StoredPicture read_netpbm(std::string_view file, ReadUpTo up_to);
/// The pixels are halved up to three times, as long as the shorter side keeps `min_side` of them. That
/// leaves out most of the decoder's work.
StoredPicture read_jpeg(std::string_view file, ReadUpTo up_to, int min_side);

/// Refuses a size that is empty, over the limit, or more than `file` could hold at the format's best
/// compression. So a few bytes cannot claim gigabytes.
void require_plausible(const MapShape& shape, std::string_view file, int max_pixels_per_byte);

inline const unsigned char* data_of(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

}  // namespace snug
