// PNG's chunks, WebP, PPM, 16 bits, fingerprints and Motion JPEG.
#include <zlib.h>

#include <snug/data/image/jpeg_segments.hpp>
#include <snug/data/images.hpp>
#include <snug/data/picture_file.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using namespace std::string_literals;

std::string big_endian(std::size_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::string little_endian(std::size_t value, int bytes) {
  const std::string text = big_endian(value, bytes);
  return {text.rbegin(), text.rend()};
}

std::string from_hex(const std::string& hex) {
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  return bytes;
}

std::string exif(char orientation) {
  return "MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + orientation + "\0\0\0\0\0\0"s;
}

std::string png_chunk(const std::string& type, const std::string& data) {
  return big_endian(data.size(), 4) + type + data + big_endian(checksum(type + data), 4);
}

/// One row of `values` in zlib's format, with no filter.
std::string deflated_row(const std::string& values) {
  const std::string row = '\0' + values;
  uLongf size = compressBound(row.size());
  std::string bytes(size, 0);
  compress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(row.data()),
           row.size());
  return bytes.substr(0, size);
}

constexpr char grey = 0, palette = 3, grey_alpha = 4;  // PNG's colour types

std::string png(int width, char bits, char type, const std::string& chunks, int height = 1) {
  return "\x89PNG\r\n\x1A\n" +
         png_chunk("IHDR", big_endian(width, 4) + big_endian(height, 4) + bits + type + "\0\0\0"s) + chunks +
         png_chunk("IEND", "");
}

std::string png_row(const std::string& values) { return png_chunk("IDAT", deflated_row(values)); }

/// Lossless, 2x1: (1, 2, 3) and (200, 100, 0).
std::string small_webp() {
  return from_hex(
      "5249464626000000574542505650384c1a0000002f010000000f7001b13d2698a4a9f6ffc983f90ff6430522fa1f");
}

std::string small_webp_with_exif(const std::string& block) {
  const std::string body = "WEBPVP8X\x0A\0\0\0\x08\0\0\0\x01\0\0\0\0\0"s + small_webp().substr(12) + "EXIF" +
                           little_endian(block.size(), 4) + block;
  return "RIFF" + little_endian(body.size(), 4) + body;
}

std::string noisy_jpeg(const MapShape& shape, int seed) {
  Picture picture{shape, Bytes(shape.count())};
  for (Random random(seed); std::uint8_t & value : picture.pixels)
    value = static_cast<std::uint8_t>(random.bits());
  return encode_jpeg(picture);
}

std::string with_segment(std::string jpeg, char marker, const std::string& contents) {
  return jpeg.insert(2, "\xFF"s + marker + big_endian(contents.size() + 2, 2) + contents);
}

std::string deep_pgm(int width, const std::vector<int>& values, int maximum = 65535) {
  std::string file = "P5 " + std::to_string(width) + " " + std::to_string(values.size() / width) + " " +
                     std::to_string(maximum) + "\n";
  for (const int value : values) file += big_endian(value, 2);
  return file;
}

std::string error_in(const std::string& file) {
  return error_of([&] { decode_picture(file); });
}

Fingerprint identity(const std::string& file, int side = 0, ValueRange range = {}) {
  return decode_and_identify(file, side, range).fingerprint;
}

}  // namespace

TEST_CASE("PPM is read as text and as bytes") {
  CHECK(decode_picture("P3 # colour\n2 1 10\n0 2 10  10 0 4").pixels == Bytes{0, 51, 255, 255, 0, 102});
  CHECK(decode_picture("P6 1 2 255\nabcdef").shape == MapShape{2, 1, 3});
  CHECK(decode_picture("P6 1 1 1000\n\0\0\x01\xF4\x03\xE8"s).pixels == Bytes{0, 128, 255});
  CHECK_HAS(error_in("P6 2 1 255\nabcde"), "truncated PPM");
}

TEST_CASE("WebP is read, lossless or lossy, with its alpha and its orientation") {
  CHECK(decode_picture(small_webp()).pixels == Bytes{1, 2, 3, 200, 100, 0});
  const std::string transparent =
      from_hex("5249464620000000574542505650384c130000002f010000100f30377333373313f0a84044ff0300");
  CHECK(decode_picture(transparent).pixels == Bytes{255, 255, 255, 215, 215, 215});
  const Picture lossy = decode_picture(from_hex(
      "524946463e0000005745425056503820320000001002009d012a0400020000800825a00274ba01f801fa0003c800fee4017ffa"
      "ac43e46087fd6517ff7ba57a43545ff7b24000"));
  CHECK(lossy.shape == MapShape{2, 4, 3});
  CHECK(std::abs(lossy.pixels[0] - 200) + std::abs(lossy.pixels[1] - 100) + std::abs(lossy.pixels[2] - 50) <=
        6);
  for (const std::string& prefix : {""s, "Exif\0\0"s}) {
    const std::string turned = small_webp_with_exif(prefix + exif(8));
    CHECK(decode_picture(turned).pixels == Bytes{200, 100, 0, 1, 2, 3});
    CHECK(picture_size(turned) == MapShape{2, 1, 3});
  }
  CHECK_HAS(error_in(small_webp().substr(0, 36)), "truncated");
}

TEST_CASE("a PNG is turned by its eXIf chunk, before or after its pixels") {
  const std::string tag = png_chunk("eXIf", exif(8)), row = png_row("\1\2\3");
  for (const std::string& file : {png(3, 8, grey, tag + row), png(3, 8, grey, row + tag)}) {
    CHECK(decode_picture(file).pixels == Bytes{3, 2, 1});
    CHECK(picture_size(file) == MapShape{3, 1, 1});
  }
}

TEST_CASE("a PNG's palette, few bits and transparent colour are expanded") {
  CHECK(decode_picture(png(4, 2, grey, png_row("\x1B"))).pixels == Bytes{0, 85, 170, 255});
  const std::string colours = png_chunk("PLTE", "\1\2\3\4\5\6") + png_chunk("tRNS", "\0"s);
  CHECK(decode_picture(png(2, 1, palette, colours + png_row("\x80"))).pixels ==
        Bytes{4, 5, 6, 255, 255, 255});
}

TEST_CASE("no PNG with a flipped bit passes as sound") {
  const std::string file = png(5, 8, grey, png_chunk("eXIf", exif(3)) + png_row("hello"));
  int accepted = 0;
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string damaged = file;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    accepted += error_in(damaged) == error_in(file);
  }
  CHECK(accepted == 0);

  // Right CRCs around a wrong checksum of the pixels, which may lie in a chunk of its own.
  std::string row = deflated_row("hello");
  ++row.back();
  for (const std::size_t cut : {row.size(), row.size() - 4}) {
    const std::string chunks = png_chunk("IDAT", row.substr(0, cut)) + png_chunk("IDAT", row.substr(cut));
    CHECK_HAS(error_in(png(5, 8, grey, chunks)), "damaged");
  }
}

TEST_CASE("a few bytes cannot claim a vast picture") {
  CHECK_HAS(error_in(png(15000, 16, grey, png_row("a"), 15000)), "cannot hold a picture of 15000x15000");
  CHECK_HAS(error_in(small_webp().replace(21, 4, little_endian(14999 + (14999 << 14), 4))),
            "cannot hold a picture of 15000x15000");
  CHECK_HAS(error_in("P6 15000 15000 65535\nab"), "cannot hold");
}

TEST_CASE("a JPEG is turned whatever precedes its EXIF") {
  const std::string tagged = with_segment(noisy_jpeg({8, 16, 3}, 1), '\xE1', "Exif\0\0"s + exif(6));
  for (const char marker : {'\xFE', '\xE1', '\xE2', '\xED'}) {
    const std::string file = with_segment(tagged, marker, "other \xFF\xD9 metadata");
    CHECK(decode_picture(file).shape == MapShape{16, 8, 3});
    CHECK(picture_size(file.substr(0, file.size() - 20)) == MapShape{16, 8, 3});  // it needs no pixels
  }
}

TEST_CASE("16 bits are scaled from a range") {
  const ValueRange band{30000, 30510};
  const std::string values = big_endian(29000, 2) + big_endian(30100, 2) + big_endian(31000, 2);
  for (const std::string& file : {png(3, 16, grey, png_row(values)), "P5 3 1 65535\n" + values}) {
    CHECK(decode_picture(file, 0, band).pixels == Bytes{0, 50, 255});
    CHECK(decode_picture(file).pixels == Bytes{113, 117, 121});
  }
  CHECK(decode_picture("P6 1 1 65535\n" + values, 0, band).pixels == Bytes{0, 50, 255});
  CHECK(decode_picture(png(1, 16, grey_alpha, png_row(big_endian(30000, 2) + "\x33\x33")), 0, band).pixels ==
        Bytes{204});
  CHECK(decode_picture("P5 1 1 255\na", 0, band).pixels == Bytes{97});
}

TEST_CASE("a 16-bit picture's range leaves out dead and hot pixels, and keeps a small warm object") {
  std::vector<int> values(400);
  for (int i = 0; i < 400; ++i) values[i] = 8000 + i;
  CHECK(value_range(deep_pgm(20, values)) == ValueRange{8000, 8399});
  CHECK(value_range(deep_pgm(20, values, 13107)) == ValueRange{40000, 41995});  // a fifth of the full scale
  for (const int hot : {19, 105, 106, 125, 126}) values[hot] = 65535;
  for (int row = 0; row < 20; ++row) values[20 * row + 12] = 0;
  CHECK(value_range(deep_pgm(20, values)) == ValueRange{8000, 8399});
  for (int i = 0; i < 9; ++i) values[302 + i / 3 * 20 + i % 3] = 12000;
  CHECK(value_range(deep_pgm(20, values)) == ValueRange{8000, 12000});

  CHECK(value_range(deep_pgm(2, {7, 7, 7, 7})) == ValueRange{6, 8});
  for (const std::string& file : {"P5 1 1 255\na"s, png(1, 8, grey, png_row("a")), small_webp(), "text"s})
    CHECK(!value_range(file));
}

TEST_CASE("a picture's fingerprint depends on its content alone") {
  const std::string jpeg = noisy_jpeg({720, 720, 1}, 1);
  const Fingerprint original = identity(jpeg);
  CHECK(identity(jpeg, 32) == original);
  CHECK(identity(with_segment(with_segment(jpeg, '\xE1', "Exif\0\0"s + exif(6)), '\xFE', "note")) ==
        original);
  CHECK(identity(std::string(jpeg).erase(2, 18) + noisy_jpeg({8, 8, 1}, 2)) ==
        original);  // and no JFIF segment
  CHECK(identity(noisy_jpeg({8, 8, 1}, 1)) != identity(noisy_jpeg({8, 8, 1}, 2)));

  const std::string row = png_row("abcd");
  CHECK(identity(png(4, 8, grey, png_chunk("eXIf", exif(6)) + row + png_chunk("tEXt", "a\0b"s)) + "more") ==
        identity("P5 4 1 255\nabcd"));
  CHECK(identity("P5 2 2 255\nabcd") != identity("P5 4 1 255\nabcd"));
  CHECK(identity(png(2, 16, grey, row), 0, {100, 200}) == identity("P5 2 1 65535\nabcd"));
  CHECK(identity(small_webp_with_exif(exif(3)) + "more") == identity(small_webp()));
}

TEST_CASE("fingerprints stay as stored models have them") {
  CHECK(identity("P5 2 2 255\nabcd") == fingerprint("2x2 " + std::to_string(fingerprint("abcd"))));
  CHECK(jpeg_coding("\xFF\xD8\xFF\xFE\0\3k\xFF\xDB\0\3q\xFF\xDA\0\3hx\xFF\0\xFF\xD0y\xFF\xFF\xD9z"s) ==
        "\xDBq\xDAhx\xFF\0\xFF\xD0y"s);
}

TEST_CASE("a Motion JPEG stream has frames, and a photo with something appended is one") {
  using Frames = std::vector<std::string_view>;
  const std::string thumbnail = noisy_jpeg({8, 8, 3}, 3), second = noisy_jpeg({16, 24, 3}, 2);
  const std::string first = with_segment(noisy_jpeg({16, 24, 3}, 1), '\xE1', thumbnail);
  CHECK(motion_jpeg_frames(first + second + "\0\0"s + first, false) == Frames{first, second, first});
  const std::string boundary = "\r\n--frame\r\nContent-Type: image/jpeg\r\n\r\n";
  CHECK(motion_jpeg_frames(boundary + first + boundary + second, false) == Frames{first, second});
  const std::string cut = second.substr(0, second.size() - 50);
  CHECK(motion_jpeg_frames(first + cut + second, false) == Frames{first, cut, second});
  CHECK(motion_jpeg_frames(first + thumbnail, true) == Frames{first, thumbnail});

  const std::array photos{first + thumbnail, with_segment(first, '\xE2', "MPF\0"s) + second,
                          first + "\0\0\0\x18"s + "ftypmp42" + second, "P5 3 1 255\n\xFF\xD8\xFF"s};
  for (const std::string& photo : photos) CHECK(motion_jpeg_frames(photo, false).size() == 1);
  CHECK(motion_jpeg_frames("P5 3 1 255\n\xFF\xD8\xFF", false)[0].starts_with("P5"));
}

}  // namespace snug::test
