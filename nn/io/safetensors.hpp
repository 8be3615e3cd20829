// The safetensors format: eight bytes of header length, a JSON header, then the values, all little-endian.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <snug/tensor/tensor.hpp>

namespace snug {

using NamedTensors = std::map<std::string, Tensor>;

NamedTensors clone(NamedTensors tensors);

struct TensorFile {
  NamedTensors tensors;
  std::map<std::string, std::string> metadata;
  std::set<std::string> bytes;  // the tensors that are stored as I8; the others are F32
};

std::string to_safetensors(const TensorFile& file);
/// Without a copy of it in memory.
void write_safetensors(const std::filesystem::path& path, const TensorFile& file);
TensorFile from_safetensors(std::string_view bytes);

}  // namespace snug
