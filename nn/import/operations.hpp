// The ONNX operations that snug reads, by name. Each family has a source file with its table.
#pragma once

#include <snug/nn/import/call.hpp>
#include <snug/nn/import/network_builder.hpp>

namespace snug::onnx {

/// Works out a node whose result does not depend on the picture (constant folding).
using Fold = Tensor (*)(const Call&);
const std::map<std::string, Fold>& constant_operations();

/// Adds the layers of any other node.
using Translate = Value (*)(const Call&, NetworkBuilder&);
using Translations = std::map<std::string, Translate>;
Translations layout_operations();
Translations elementwise_operations();
Translations window_operations();

/// What a Reshape, Flatten, Squeeze or Unsqueeze makes of `shape`.
Shape reshaped(const Call& call, const Shape& shape);

/// The indices that a Slice takes along one axis: from `start` to before `end`.
struct Range {
  int axis, start, end, step;
};
std::vector<Range> slice_ranges(const Call& call, int rank);

}  // namespace snug::onnx
