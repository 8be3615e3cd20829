// Whole files in and out.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <snug/tensor/error.hpp>

namespace snug {

std::string read_file(const std::filesystem::path& path);

/// Writes beside `path` and then renames, so that the file is there whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// An exception's message, without the prefix that the JSON library gives its own.
std::string cause_of(const std::exception& error);

/// Returns `parse(contents)`. Whatever that throws becomes an InputError that names the file.
template <class Parse>
auto parse_file(const std::filesystem::path& path, const Parse& parse) {
  const std::string contents = read_file(path);
  try {
    return parse(contents);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    fail<InputError>(path.string(), ": ", cause_of(error));
  }
}

}  // namespace snug
