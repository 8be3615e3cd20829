// Whole files in and out.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include <snug/tensor/error.hpp>

namespace snug {

/// In bytes: for settings and descriptions, and for weights and pictures.
constexpr std::uint64_t largest_text_file = 16'000'000, largest_data_file = 2'000'000'000;

std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes = largest_data_file);

/// Writes beside `path` and then renames, so that the file is there whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view contents);
/// The same for contents that `make` hands over piece by piece, and that are so never held whole.
using PutBytes = std::function<void(std::string_view)>;
void write_pieces(const std::filesystem::path& path, const std::function<void(const PutBytes&)>& make);

/// $XDG_CACHE_HOME, or else ~/.cache.
std::filesystem::path cache_folder();

/// An exception's message, without the prefix that the JSON library gives its own.
std::string cause_of(const std::exception& error);

/// Returns `parse(contents)`. Whatever that throws becomes an InputError that names the file.
template <class Parse>
auto parse_file(const std::filesystem::path& path, const Parse& parse,
                std::uint64_t max_bytes = largest_text_file) {
  const std::string contents = read_file(path, max_bytes);
  try {
    return parse(contents);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    fail<InputError>(path.string(), ": ", cause_of(error));
  }
}

}  // namespace snug
