// Weights that an ONNX file keeps in other files, as PyTorch's exporter does by default.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace snug::onnx {

class ExternalData {
 public:
  /// An empty `folder` allows no files.
  explicit ExternalData(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The `length` bytes at `offset` of the file `location`, valid while this object lives. Throws an
  /// InputError unless that is a plain file inside the folder, once links are followed.
  std::string_view read(const std::string& location, const std::string& offset, std::uint64_t length);

 private:
  struct DataFile {
    std::string bytes;
    std::uint64_t bytes_used = 0;
  };
  DataFile& open(const std::string& location);

  std::filesystem::path folder_;
  std::map<std::filesystem::path, DataFile> files_;
  std::uint64_t bytes_held_ = 0;
};

}  // namespace snug::onnx
