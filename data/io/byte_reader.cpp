#include <cerrno>
#include <cstring>

#include <zlib.h>

#include <snug/data/io/byte_reader.hpp>

namespace snug {

ByteReader::ByteReader(std::filesystem::path path) : path_(std::move(path)), file_(nullptr, gzclose) {
  std::error_code ignored;
  if (!exists(path_, ignored) && std::filesystem::exists(path_.string() + ".gz", ignored)) path_ += ".gz";
  file_.reset(gzopen(path_.c_str(), "rb"));
  if (!file_) refuse(std::strerror(errno));
  gzbuffer(file_.get(), 1U << 18);
}

std::size_t ByteReader::read(std::span<std::uint8_t> bytes) {
  const std::size_t count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) refuse(std::strerror(errno));
  if (status == Z_BUF_ERROR) refuse("truncated: the gzip stream ends early");
  if (status != Z_OK) refuse("damaged gzip data");
  return count;
}

std::string ByteReader::read_all(std::size_t max_bytes) {
  std::string bytes;
  std::uint8_t block[1 << 16];
  while (const std::size_t count = read(block)) {
    if (bytes.size() + count > max_bytes) refuse("over the limit of ", max_bytes / 1'000'000, " MB");
    bytes.append(reinterpret_cast<const char*>(block), count);
  }
  return bytes;
}

}  // namespace snug
