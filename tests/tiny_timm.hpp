// A MobileNetV3 of a few thousand random weights, with timm's names, so that no test needs the hub.
#pragma once

#include <snug/nn/io/files.hpp>
#include <snug/nn/io/safetensors.hpp>
#include <snug/nn/pretrained/timm.hpp>
#include <snug/tensor/elementwise.hpp>

#include "scenes.hpp"

namespace snug::test {

inline NamedTensors tiny_timm_tensors() {
  NamedTensors tensors;
  const auto random = [&](const std::string& name, const Shape& shape, float bound) {
    tensors[name] = Tensor::uniform(shape, bound, Random(0).fork(name));
  };
  const auto filter = [&](const std::string& name, int outputs, int inputs, int size, bool bias = false) {
    random(name + ".weight", {outputs, inputs, size, size},
           std::sqrt(5 / static_cast<float>(inputs * size * size)));
    if (bias) random(name + ".bias", {outputs}, 0.1F);
  };
  const auto unit = [&](const std::string& name, const std::string& norm, int outputs, int inputs, int size) {
    filter(name, outputs, inputs, size);
    for (const char* part : {".weight", ".running_var"}) tensors[norm + part] = Tensor::full({outputs}, 1);
    for (const char* part : {".bias", ".running_mean"}) random(norm + part, {outputs}, 0.2F);
  };
  const auto block = [&](const std::string& at, int inputs, int hidden, int outputs, bool gated) {
    unit(at + "conv_pw", at + "bn1", hidden, inputs, 1);
    unit(at + "conv_dw", at + "bn2", hidden, 1, 3);
    if (gated) filter(at + "se.conv_reduce", 8, hidden, 1, true);
    if (gated) filter(at + "se.conv_expand", hidden, 8, 1, true);
    unit(at + "conv_pwl", at + "bn3", outputs, hidden, 1);
  };
  unit("conv_stem", "bn1", 8, 3, 3);
  block("blocks.1.0.", 8, 16, 12, false);
  block("blocks.1.1.", 12, 24, 12, false);
  block("blocks.2.0.", 12, 32, 16, true);
  block("blocks.2.1.", 16, 48, 16, true);
  unit("blocks.5.0.conv", "blocks.5.0.bn1", 48, 16, 1);
  filter("conv_head", 32, 48, 1, true);
  random("classifier.weight", {10, 32}, 0.3F);
  random("classifier.bias", {10}, 0.1F);
  return tensors;
}

inline Model tiny_timm() { return timm_model("mobilenetv3_small_050", tiny_timm_tensors()); }

inline void write_tiny_timm(const std::filesystem::path& folder) {
  create_directories(folder);
  write_safetensors(folder / "model.safetensors", {tiny_timm_tensors()});
  write_file(folder / "config.json", R"({"architecture": "mobilenetv3_small_050", "pretrained_cfg":
      {"mean": [0.5, 0.5, 0.5], "std": [0.25, 0.25, 0.25], "license": "made-up-terms"}})");
}

/// A scene with stripes whose direction is the class: 0 across, 1 down, 2 a chequer.
inline Picture striped_scene(int seed, int label, int side = 48) {
  Picture picture = scene(seed, {}, side, side);
  for (int i = 0; i < side * side; ++i) {
    const int row = i / side / 3, column = i % side / 3,
              stripe = label == 0   ? row
                       : label == 1 ? column
                                    : row + column;
    picture.pixels[i] = static_cast<std::uint8_t>(picture.pixels[i] + 40 * (stripe % 2));
  }
  return picture;
}

}  // namespace snug::test
