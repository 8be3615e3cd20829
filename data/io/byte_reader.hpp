#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include <snug/tensor/error.hpp>

struct gzFile_s;

namespace snug {

/// Reads a file, gzipped or not. Every failure is an InputError that names it.
class ByteReader {
 public:
  /// Opens `path`, or else `path` with ".gz" added.
  explicit ByteReader(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  /// Fills `bytes` and returns how many there were: fewer only at the end of the file.
  std::size_t read(std::span<std::uint8_t> bytes);
  /// The rest of the file, which must be within `max_bytes`.
  std::string read_all(std::size_t max_bytes);

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    fail<InputError>(path_.string(), ": ", cause...);
  }

 private:
  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

}  // namespace snug
