#include <algorithm>
#include <array>
#include <cerrno>
#include <iomanip>
#include <memory>

#include <iconv.h>
#include <utf8proc.h>

#include <snug/data/io/byte_reader.hpp>
#include <snug/data/io/folders.hpp>
#include <snug/data/io/text_file.hpp>
#include <snug/data/text/characters.hpp>

namespace snug {
namespace {

constexpr std::size_t max_bytes = 1'000'000'000;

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

/// The offset of the first byte that is not UTF-8, or else the size.
std::size_t utf8_length(std::string_view text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  std::size_t at = 0;
  while (at < text.size()) {
    utf8proc_int32_t character = 0;
    const auto length =
        bytes[at] < 128 ? 1 : utf8proc_iterate(bytes + at, std::ssize(text.substr(at)), &character);
    if (length < 1) break;
    at += length;
  }
  return at;
}

/// Text has no zero byte, and hardly any other control character but tabs and line ends.
bool is_binary(std::string_view bytes) {
  const auto controls =
      std::ranges::count_if(bytes, [](unsigned char c) { return c < '\t' || (c > '\r' && c < 0x1A); });
  return bytes.find('\0') != std::string_view::npos || controls > std::ssize(bytes) / 100;
}

bool starts_as_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// Whether converting `bytes` from `encoding` would garble them, since they are UTF-8 already. Text in other
/// encodings is hardly ever valid UTF-8, unless it is all ASCII, which only those with wide units garble.
bool is_utf8_already(std::string_view bytes, const std::string& encoding) {
  if (utf8_length(bytes) < bytes.size() || is_binary(bytes)) return false;
  const std::string name = lower_case(encoding);
  return !is_ascii(bytes) || std::ranges::any_of(std::array{"16", "32", "ucs", "unicode"},
                                                 [&](auto wide) { return name.find(wide) != name.npos; });
}

/// Refuses a file that was joined from UTF-8 and another encoding. A short line may be valid UTF-8 by chance,
/// so such lines must hold a fifth of the bytes beyond ASCII.
void require_one_encoding(std::string_view bytes, const std::string& encoding) {
  if (is_binary(bytes)) return;  // the lines of UTF-16 do not end at a byte
  std::size_t in_all = 0, in_utf8 = 0, first = bytes.size();
  for (std::size_t begin = 0, end = 0; begin < bytes.size(); begin = end + 1) {
    end = std::min(bytes.find('\n', begin), bytes.size());
    const std::string_view line = bytes.substr(begin, end - begin);
    const auto beyond_ascii = std::ranges::count_if(line, [](unsigned char c) { return c > 127; });
    in_all += beyond_ascii;
    if (beyond_ascii == 0 || utf8_length(line) < line.size()) continue;
    in_utf8 += beyond_ascii;
    first = std::min(first, begin);
  }
  if (in_utf8 > in_all / 5) {
    fail<InputError>("it mixes encodings: from ", place_after(bytes.substr(0, first)),
                     " it has lines in UTF-8, not ", encoding, "; convert the other lines to UTF-8");
  }
}

std::string convert(std::string bytes, const std::string& encoding) {
  iconv_t handle = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1)
    fail<InputError>("--encoding: '", encoding, "' is unknown here; 'iconv -l' lists the names");
  const std::unique_ptr<void, int (*)(iconv_t)> closer(handle, iconv_close);
  if (is_utf8_already(bytes, encoding)) return bytes;
  std::string text;
  char* from = bytes.data();
  std::size_t left = bytes.size();
  // The last call has no input, and flushes: windows-1258 holds each letter back in case an accent follows.
  for (bool flushed = false; !flushed;) {
    flushed = left == 0;
    char block[1 << 16], *to = block;
    std::size_t room = sizeof block;
    const bool stuck =
        iconv(handle, flushed ? nullptr : &from, &left, &to, &room) == static_cast<std::size_t>(-1) &&
        errno != E2BIG;
    text.append(block, to);
    if (stuck) fail<InputError>(place_after(text), " is not ", encoding, "; check --encoding");
  }
  if (!starts_as_utf16(bytes)) require_one_encoding(bytes, encoding);
  return text;
}

}  // namespace

bool starts_as_text(std::string_view bytes) {
  return starts_as_utf16(bytes) || !(is_binary(bytes) || bytes.starts_with("%PDF-"));
}

std::string decode_text(std::string bytes, const std::string& encoding) {
  if (!encoding.empty()) {
    bytes = convert(std::move(bytes), encoding);
  } else if (starts_as_utf16(bytes)) {
    fail<InputError>("line 1, column 1 is not UTF-8: it starts as UTF-16 does; give --encoding utf-16");
  }
  if (is_binary(bytes))
    fail<InputError>("not text: it holds binary data. If it is UTF-16, give --encoding utf-16le");
  if (const std::size_t at = utf8_length(bytes); at < bytes.size()) {
    fail<InputError>(place_after(std::string_view(bytes).substr(0, at)), " is not UTF-8 (byte 0x", std::hex,
                     std::uppercase, bytes[at] & 0xFF,
                     "); name the encoding, such as --encoding windows-1252");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

std::string read_text(const std::filesystem::path& path, const std::string& encoding) {
  ByteReader file(path);
  std::string bytes = file.read_all(max_bytes);
  try {
    return decode_text(std::move(bytes), encoding);
  } catch (const InputError& error) {
    file.refuse(error.what());
  }
}

}  // namespace snug
