// From the nodes of an ONNX graph to snug's layers.
#pragma once

#include <snug/nn/import/network_builder.hpp>

namespace snug::onnx {

/// Throws an InputError that names every operation of `file` that snug lacks.
void require_known_operations(const File& file);

/// Adds the layers of `file` to `net`, which has the layer of `input`. Returns the file's first output.
Value translate(const File& file, const Value& input, NetworkBuilder& net);

}  // namespace snug::onnx
