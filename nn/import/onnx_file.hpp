// The parts of an ONNX file that describe a network, as plain values.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <snug/tensor/tensor.hpp>

namespace snug::onnx {

/// As onnx.proto numbers them.
enum DataType { float32 = 1, uint8 = 2, int32 = 6, int64 = 7, float64 = 11 };

/// Sizes and indices are held as floats too, which is exact up to 2^24. A tensor of a type that the importer
/// does not read, such as float16, holds nothing.
using Constants = std::map<std::string, Tensor>;

struct Node {
  std::string operation, name;
  std::vector<std::string> inputs, outputs;  // an optional input that is left out has no name
  Constants attributes;
  std::map<std::string, std::string> text_attributes;
};

/// An input or an output of the graph.
struct Port {
  static constexpr int symbolic = 0;

  std::string name;
  std::vector<int> sizes;
  bool holds_bytes = false;  // uint8
};

struct File {
  std::vector<Node> nodes;  // in an order in which they can run
  Constants initialisers;
  std::vector<Port> inputs, outputs;
  std::map<std::string, std::string> metadata;
};

/// Weights that are stored outside the file are read from `folder`, and never from outside it. Throws an
/// InputError if the file is damaged.
File read_onnx(std::string_view bytes, const std::filesystem::path& folder);

}  // namespace snug::onnx
