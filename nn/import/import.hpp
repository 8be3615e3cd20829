// Ways into snug: a picture classifier from an ONNX file. docs/import.md lists the operations that it may
// use.
#pragma once

#include <optional>

#include <snug/nn/graph/model.hpp>

namespace snug {

/// What an ONNX file does not say. snug's own exports say all of it.
struct ImportSettings {
  std::vector<std::string> labels;  // by default the file's, or else the classes' numbers
  /// The network gets (pixel - mean) / deviation, with pixels from 0 to 1, as after torchvision's Normalize.
  /// Each has one number, or one for each channel. By default they are 0 and 1.
  std::vector<float> mean, deviation;
  std::optional<Frame> frame;  // by default the file's, or else squash
  int height = 0, width = 0;   // for an input whose size is symbolic; without a width it is square
};

/// A float32 model that gives the network's logits. Throws an InputError that names the file and the cause,
/// such as all the operations that snug lacks.
Model import_onnx(const std::filesystem::path& path, const ImportSettings& settings = {});

/// The same from a file's contents. Weights in other files are read only if there is a `folder`.
Model model_from_onnx(std::string_view bytes, const ImportSettings& settings = {},
                      const std::filesystem::path& folder = {});

}  // namespace snug
