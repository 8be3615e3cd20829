#include <stb/stb_image_write.h>

#include <snug/data/picture_file.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using namespace std::string_literals;

std::string encode(const std::string& format, const MapShape& shape, const Bytes& pixels) {
  std::string file;
  const auto append = [](void* to, void* bytes, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(bytes), size);
  };
  if (format == "png")
    stbi_write_png_to_func(append, &file, shape.width, shape.height, shape.channels, pixels.data(), 0);
  if (format == "bmp")
    stbi_write_bmp_to_func(append, &file, shape.width, shape.height, shape.channels, pixels.data());
  if (format == "jpeg")
    stbi_write_jpg_to_func(append, &file, shape.width, shape.height, shape.channels, pixels.data(), 100);
  return file;
}

}  // namespace

TEST_CASE("PNG and BMP keep their pixels, and transparency lies on white") {
  const Bytes colours{1, 2, 3, 40, 50, 60, 7, 8, 9, 200, 100, 0};
  for (const char* format : {"png", "bmp"})
    CHECK(decode_picture(encode(format, {2, 2, 3}, colours)).pixels == colours);
  CHECK(decode_picture(encode("png", {1, 3, 2}, {10, 255, 10, 0, 55, 51})).pixels == Bytes{10, 255, 215});
}

TEST_CASE("PGM, as text or bytes, scales by its maximum") {
  CHECK(decode_picture("P2\r\n# a comment\r\n3 1\r\n10\r\n0 2 10\r\n").pixels == Bytes{0, 51, 255});
  CHECK(decode_picture("P5 2 1 255\n\n\x80").pixels == Bytes{10, 128});
  CHECK(decode_picture("P5 2 1 65535\n\x80\x80\xFF\xFF").pixels == Bytes{128, 255});
}

TEST_CASE("a JPEG is turned as its EXIF orientation says") {
  Bytes pixels(std::size_t{8} * 16);
  pixels[0] = 255;  // the stored picture's top left
  const std::string plain = encode("jpeg", {8, 16, 1}, pixels);
  // Where EXIF puts row 0 and column 0, as {bottom, right}.
  const std::pair<bool, bool> corners[] = {{false, false}, {false, true}, {true, true}, {true, false},
                                           {false, false}, {false, true}, {true, true}, {true, false}};
  for (char tag = 1; tag <= 8; ++tag) {
    const std::string exif =
        "\xFF\xE1\0\x22"
        "Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s +
        tag + "\0\0\0\0\0\0"s;
    const Picture picture = decode_picture(std::string(plain).insert(2, exif));
    const auto [height, width, channels] = picture.shape;
    const auto [bottom, right] = corners[tag - 1];
    CHECK(height == (tag <= 4 ? 8 : 16));
    CHECK(
        picture.pixels[static_cast<std::size_t>((bottom ? height - 1 : 0) * width + (right ? width - 1 : 0)) *
                       channels] > 200);
  }
}

TEST_CASE("a large JPEG is decoded smaller, and fits to nearly the same pixels") {
  const MapShape shape{724, 901, 3};
  Bytes pixels(shape.count());
  for (std::size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = static_cast<std::uint8_t>(i % 2703 / 17 + i / 2703 / 8);
  const std::string file = encode("jpeg", shape, pixels);
  CHECK(decode_picture(file, 128).shape == MapShape{362, 451, 3});
  CHECK(decode_picture(file, 200).shape == shape);
  const Bytes quick = decode_for(file, {32, 32, 3}).pixels,
              exact = fit_picture({shape, pixels}, {32, 32, 3}).pixels;
  CHECK(std::ranges::equal(quick, exact, [](int a, int b) { return std::abs(a - b) <= 2; }));
}

TEST_CASE("a JPEG with all its pixels is read, whatever a camera did around them") {
  const std::string file = encode("jpeg", {2, 2, 3}, Bytes(12, 77));
  const Bytes pixels = decode_picture(file).pixels;
  CHECK(decode_picture(file + "a video").pixels == pixels);
  CHECK(decode_picture(file.substr(0, file.size() - 2)).pixels == pixels);
  CHECK(decode_picture(std::string(file).insert(file.find("\xFF\xDA"), "stray")).pixels == pixels);
}

TEST_CASE("a damaged picture is refused with the cause") {
  const auto error = [](const std::string& bytes) { return error_of([&] { decode_picture(bytes); }); };
  Bytes noise(std::size_t{24} * 24 * 3);
  for (Random random(1); std::uint8_t & value : noise) value = static_cast<std::uint8_t>(random.bits());
  for (const char* format : {"png", "bmp", "jpeg"}) {
    const std::string file = encode(format, {24, 24, 3}, noise);
    CHECK_HAS(error(file.substr(0, file.size() * 2 / 3)), "truncated");
  }
  CHECK_HAS(error("P5 4 4 255\nabc"), "truncated");
  CHECK_HAS(error("P5 99999 99999 255\n"), "over the limit");
  CHECK_HAS(error("GIF89a"), "not a JPEG, PNG, WebP, BMP, PGM or PPM");
}

TEST_CASE("fitting crops the centre, averages areas and converts colour") {
  CHECK(fit_picture({{2, 4, 1}, {9, 10, 20, 9, 9, 30, 40, 9}}, {1, 1, 3}).pixels == Bytes{25, 25, 25});
  CHECK(fit_picture({{3, 3, 1}, {0, 90, 180, 0, 90, 180, 0, 90, 180}}, {2, 2, 1}).pixels ==
        Bytes{30, 150, 30, 150});
  CHECK(fit_picture({{1, 1, 3}, {100, 200, 50}}, {2, 2, 1}).pixels == Bytes(4, 153));
}

}  // namespace snug::test
