#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace snug {

/// Whether a file that starts with `bytes` is text, in whatever encoding.
bool starts_as_text(std::string_view bytes);

/// `bytes` as UTF-8 without a byte-order mark. `encoding` is one of iconv's names, for bytes that are not
/// UTF-8 already, or empty. Throws an InputError that says where the bytes are not of that encoding, or are
/// not text at all.
std::string decode_text(std::string bytes, const std::string& encoding);

/// The same for a file, gzipped or not.
std::string read_text(const std::filesystem::path& path, const std::string& encoding);

}  // namespace snug
