#pragma once

#include <snug/nn/graph/model.hpp>

namespace snug::onnx {

/// Makes the layer `output` the output of `model`'s graph, which has none yet. Drops the layers that it does
/// not need. Folds each per-channel scale and shift into the weights before it or, at the input, into the
/// model's normalisation.
Model tidy(const Model& model, int output);

}  // namespace snug::onnx
