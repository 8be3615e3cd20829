// Networks of PyTorch Image Models (timm; Wightman 2019), read straight from their tensors.
//
// The tensors' names and shapes give the blocks, widths and kernel sizes. Strides and activations are not
// stored, and follow from the family: MobileNetV2, V3 or V4, LCNet, or a ResNet of basic blocks.
#pragma once

#include <snug/nn/graph/model.hpp>

namespace snug {

/// `architecture` is timm's name, such as "mobilenetv3_small_050". The model takes 224x224 pixels, normalised
/// as for ImageNet, and its labels are numbers. Layers keep timm's names. Throws an InputError for another
/// family, and for tensors that are missing or left over.
Model timm_model(const std::string& architecture, NamedTensors tensors);

/// Whether `folder` is a copy of a timm repository, with config.json and model.safetensors.
bool is_timm_folder(const std::filesystem::path& folder);
/// The model there, with the mean and deviation that config.json gives.
Model load_timm_folder(const std::filesystem::path& folder);

}  // namespace snug
