#include <algorithm>
#include <charconv>

#include <snug/nn/import/external_data.hpp>
#include <snug/nn/io/files.hpp>

namespace snug::onnx {

namespace fs = std::filesystem;

ExternalData::DataFile& ExternalData::open(const std::string& location) {
  if (folder_.empty()) fail<InputError>("its weights are in another file, '", location, "'");
  const fs::path folder = fs::canonical(folder_), path = fs::weakly_canonical(folder / location);
  if (std::ranges::mismatch(folder, path).in1 != folder.end())
    fail<InputError>("its weights' file '", location, "' lies outside its folder");
  if (!fs::is_regular_file(path))
    fail<InputError>("its weights are in '", location, "', which must be a file beside it");
  const auto [file, is_new] = files_.try_emplace(path);
  if (is_new) {
    file->second.bytes = read_file(path, largest_data_file - bytes_held_);
    bytes_held_ += file->second.bytes.size();
  }
  return file->second;
}

std::string_view ExternalData::read(const std::string& location, const std::string& offset,
                                    std::uint64_t length) {
  std::uint64_t start = 0;
  const char* end = offset.data() + offset.size();
  if (const auto [rest, error] = std::from_chars(offset.data(), end, start);
      error != std::errc() || rest != end)
    fail<InputError>("damaged: a tensor's offset is '", offset, "'");
  DataFile& file = open(location);
  // Counting the bytes in use keeps many tensors on the same bytes from filling the memory.
  const std::uint64_t size = file.bytes.size();
  if (length > size - file.bytes_used || start > size - length)
    fail<InputError>("its weights' file '", location, "' is too short: it is cut, or another network's");
  file.bytes_used += length;
  return {file.bytes.data() + start, static_cast<std::size_t>(length)};
}

}  // namespace snug::onnx
