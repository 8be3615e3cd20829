// The safetensors format: eight bytes of header length, a JSON header, then the values, all little-endian.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include <snug/tensor/tensor.hpp>

namespace snug {

using NamedTensors = std::map<std::string, Tensor>;

struct TensorFile {
  NamedTensors tensors;
  std::map<std::string, std::string> metadata;
};

std::string to_safetensors(const TensorFile& file);
TensorFile from_safetensors(std::string_view bytes);

}  // namespace snug
