// Reading pictures, as the commands show it: for a new model, and for a trained one.
#pragma once

#include <snug/apps/cli/data_options.hpp>
#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

/// Picks the heights to prepare pictures at. It gets the task, whose input gives the proportions, about how
/// many pictures there are to train on, and the heights that would make sense, ascending.
using HeightChooser = std::function<std::vector<int>(const Task&, int, const std::vector<int>&)>;

struct PictureData {
  ImageSet train, test;  // a CIFAR or IDX test split is left for `read_test_split`
  std::vector<int> heights;
  std::string class_line;  // the names and counts, if reading has not said them
};

/// Without `choose`, there is one height: about 32 for photos, and their own for CIFAR and IDX files.
PictureData read_pictures(const DataOptions& options, const HeightChooser& choose);

/// Of CIFAR or IDX files, at the sizes of `train`, and without the pictures that are in that too.
ImageSet read_test_split(const std::string& path, const ImageSet& train);

/// At the model's size. `test` has all that it has not seen, and `train` the rest. Throws an InputError if it
/// has seen everything.
PictureData read_unseen_pictures(const DataOptions& options, const Model& model);

}  // namespace snug
