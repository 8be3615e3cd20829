#include <algorithm>
#include <cerrno>
#include <iomanip>
#include <memory>

#include <iconv.h>
#include <utf8proc.h>

#include <snug/data/byte_reader.hpp>
#include <snug/data/text_file.hpp>

namespace snug {
namespace {

constexpr std::size_t most_bytes = 1'000'000'000;

/// Such as "line 3, column 14", for the place that follows `before`.
std::string place_after(std::string_view before) {
  long line = 1, column = 1;
  for (char previous = 0; const char c : before) {
    if (c == '\r' || (c == '\n' && previous != '\r')) ++line;
    column = c == '\r' || c == '\n' ? 1 : column + ((c & 0xC0) != 0x80);
    previous = c;
  }
  return "line " + std::to_string(line) + ", column " + std::to_string(column);
}

std::string convert(std::string& bytes, const std::string& encoding) {
  iconv_t handle = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1)
    fail<InputError>("--encoding: '", encoding, "' is unknown here; 'iconv -l' lists the names");
  const std::unique_ptr<void, int (*)(iconv_t)> closer(handle, iconv_close);
  std::string text;
  char* from = bytes.data();
  for (std::size_t left = bytes.size(); left > 0;) {
    char block[1 << 16], *to = block;
    std::size_t room = sizeof block;
    const bool stuck =
        iconv(handle, &from, &left, &to, &room) == static_cast<std::size_t>(-1) && errno != E2BIG;
    text.append(block, to);
    if (stuck) fail<InputError>(place_after(text), " is not ", encoding, "; check --encoding");
  }
  return text;
}

void require_utf8(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (std::size_t at = 0; at < text.size();) {
    utf8proc_int32_t character = 0;
    const auto length =
        bytes[at] < 128 ? 1 : utf8proc_iterate(bytes + at, std::ssize(text.substr(at)), &character);
    if (length < 1) {
      fail<InputError>(place_after(text.substr(0, at)), " is not UTF-8 (byte 0x", std::hex, std::uppercase,
                       int{bytes[at]}, "); name the encoding, such as --encoding windows-1252");
    }
    at += length;
  }
}

/// Text has no zero byte, and hardly any other control character but tabs and line ends.
void require_text(std::string_view text) {
  const auto controls =
      std::ranges::count_if(text, [](unsigned char c) { return c < '\t' || (c > '\r' && c < 0x1A); });
  if (text.find('\0') != std::string_view::npos || controls > std::ssize(text) / 100) {
    fail<InputError>("not text: it holds binary data. If it is UTF-16, give --encoding utf-16le");
  }
}

}  // namespace

std::string decode_text(std::string bytes, const std::string& encoding) {
  if (!encoding.empty()) {
    bytes = convert(bytes, encoding);
  } else if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    fail<InputError>("line 1, column 1 is not UTF-8: it starts as UTF-16 does; give --encoding utf-16");
  }
  require_text(bytes);
  require_utf8(bytes);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

std::string read_text(const std::filesystem::path& path, const std::string& encoding) {
  ByteReader file(path);
  std::string bytes = file.read_all(most_bytes);
  try {
    return decode_text(std::move(bytes), encoding);
  } catch (const InputError& error) {
    file.refuse(error.what());
  }
}

}  // namespace snug
