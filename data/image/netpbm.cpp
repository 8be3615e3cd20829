// PGM and PPM: a header in text, such as "P6 640 480 255", and then the values, as text or as bytes.
#include <algorithm>
#include <cctype>
#include <charconv>

#include <snug/data/image/stored_picture.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// Takes a number off the front of `text`, with the spaces and comments before it.
int take_number(std::string_view& text, const char* format) {
  while (!text.empty() && (text[0] == '#' || std::isspace(data_of(text)[0]) != 0))
    text.remove_prefix(text[0] == '#' ? std::min(text.find_first_of("\r\n"), text.size()) : 1);
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || value < 0)
    fail<InputError>("truncated or damaged ", format, ": expected a number");
  text.remove_prefix(end - text.begin());
  return value;
}

}  // namespace

StoredPicture read_netpbm(std::string_view file, ReadUpTo up_to) {
  const bool is_binary = file[1] == '5' || file[1] == '6', is_grey = file[1] == '2' || file[1] == '5';
  const char* const format = is_grey ? "PGM" : "PPM";
  std::string_view rest = file.substr(2);
  const int width = take_number(rest, format), height = take_number(rest, format);
  const int maximum = take_number(rest, format);
  if (maximum < 1 || maximum > 65535)
    fail<InputError>("damaged ", format, ": its largest value is ", maximum);
  StoredPicture picture{{height, width, is_grey ? 1 : 3}, std::max(maximum, 255)};
  require_plausible(picture.shape, file, 1);
  const Index count = picture.shape.count(), value_bytes = is_binary && picture.is_16_bit() ? 2 : 1;
  if (std::ssize(rest) < 1 + count * value_bytes) fail<InputError>("truncated ", format);
  if (up_to == ReadUpTo::header) return picture;

  const unsigned char* from = data_of(rest) + 1;  // one space ends the header
  if (is_binary && (maximum == 255 || maximum == 65535)) {
    picture.bytes.assign(from, from + count * value_bytes);
    return picture;
  }
  picture.allocate();
  std::uint8_t* to = picture.bytes.data();
  for (Index i = 0; i < count; ++i, from += value_bytes) {
    const int stored = !is_binary         ? take_number(rest, format)
                       : value_bytes == 1 ? from[0]
                                          : from[0] * 256 + from[1];
    const int value = std::min(stored, maximum);
    if (picture.is_16_bit()) {
      *to++ = static_cast<std::uint8_t>(value / 256);
      *to++ = static_cast<std::uint8_t>(value % 256);
    } else {
      *to++ = static_cast<std::uint8_t>((value * 255 + maximum / 2) / maximum);
    }
  }
  return picture;
}

}  // namespace snug
