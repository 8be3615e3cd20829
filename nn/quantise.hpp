// Post-training quantisation to int8, by TFLite's rules: symmetric weights with a scale for each output
// channel, and a scale and a zero point for each layer's output.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

struct QuantiseSettings {
  int pictures = 512;  // to calibrate on
  /// Evens out the ranges of the channels between two layers, and takes the mean effect of rounding the
  /// weights out of the biases (Nagel et al. 2019). Neither changes the network's layers.
  bool recover = true;
};

/// Calibrates on some of `pictures`, which should be from the training split.
Model quantise(const Model& model, const Subset& pictures, const QuantiseSettings& settings = {});

}  // namespace snug
