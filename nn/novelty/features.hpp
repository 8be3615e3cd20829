// A trained network's last features for many pictures.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

/// Gives the pixels of the picture with this number, at the model's size. Threads call it at the same time.
using PictureSource = std::function<std::vector<std::uint8_t>(int)>;

/// [count, features]: what `Classifier::features` gives for each picture.
Tensor features_of(const Model& model, int count, const PictureSource& picture);
Tensor features_of(const Model& model, const Subset& pictures);

std::vector<std::uint8_t> pixels_of(const Subset& pictures, int position);

/// At most `count` of `pictures`, none twice, at random, and as evenly from the classes as their sizes allow.
Subset stratified_sample(Subset pictures, int count);

/// Each picture's fold, for cross-validation. Copies share one, unless there are too few groups of them.
std::vector<int> assign_folds(const Subset& pictures, int folds);

}  // namespace snug
