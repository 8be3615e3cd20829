#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <unistd.h>

#include <snug/nn/io/files.hpp>

namespace snug {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

}  // namespace

std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes) {
  const auto require_within = [&](std::uint64_t size) {
    if (size > max_bytes)
      fail<InputError>(path.string(), ": over the limit of ", max_bytes / 1'000'000, " MB");
  };
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string contents;
  std::error_code not_regular;
  if (const auto size = file_size(path, not_regular); file && !not_regular) {
    require_within(size);
    contents.reserve(static_cast<std::size_t>(size));
  }
  char block[1 << 16];
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    contents.append(block, std::fread(block, 1, sizeof block, file.get()));
    require_within(contents.size());
  }
  if (!file || std::ferror(file.get())) fail<InputError>(path.string(), ": ", std::strerror(errno));
  return contents;
}

void write_file(const std::filesystem::path& path, std::string_view contents) {
  write_pieces(path, [&](const PutBytes& put) { put(contents); });
}

void write_pieces(const std::filesystem::path& path, const std::function<void(const PutBytes&)>& make) {
  const std::string partial = path.string() + ".partial";
  const File file(std::fopen(partial.c_str(), "wb"), std::fclose);
  bool written = file != nullptr;
  if (written)
    make([&](std::string_view piece) {
      written = written && std::fwrite(piece.data(), 1, piece.size(), file.get()) == piece.size();
    });
  if (!written || std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
      std::rename(partial.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(partial.c_str());
    fail<std::runtime_error>(path.string(), ": cannot write: ", std::strerror(cause));
  }
}

std::filesystem::path cache_folder() {
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  return cache && *cache ? cache : std::filesystem::path(home ? home : ".") / ".cache";
}

std::string cause_of(const std::exception& error) {
  const std::string message = error.what();
  return message.starts_with("[json.") ? "malformed JSON: " + message.substr(message.find("] ") + 2)
                                       : message;
}

}  // namespace snug
