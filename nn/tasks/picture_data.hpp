// Reading pictures: for a new model, and for a trained one.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/tasks/task_kind.hpp>

namespace snug {

struct PictureData {
  ImageSet train, test;  // a CIFAR or IDX test split is left for `read_test_split`
  std::vector<int> heights;
  std::string class_line;  // the names and counts, if reading has not said them
};

/// Without `choose`, there is one height: about 32 for photos, and their own for CIFAR and IDX files.
PictureData read_pictures(const DataSource& source, const HeightChooser& choose, const Observer& observer);

/// Of CIFAR or IDX files, at the sizes of `train`, and without the pictures that are in that too.
ImageSet read_test_split(const std::string& path, const ImageSet& train, const Observer& observer);

/// At the model's size. `test` has all that it has not seen, and `train` the rest. Throws an InputError if it
/// has seen everything.
PictureData read_unseen_pictures(const DataSource& source, const Model& model, const Observer& observer);

}  // namespace snug
