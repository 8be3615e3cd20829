// Steps with data sets that several commands take.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

/// Throws an InputError if there is nothing to tell apart.
Task task_of(const ImageSet& pictures, const std::string& path);

/// That of the data at `path`, or if that is empty, 32x32 RGB with 10 classes.
Task task_at(const std::string& path);

/// The model's accuracy on the test split at `path`, with a progress bar.
float test_accuracy(const Model& model, const ImageSet& test, const std::string& path, int batch = 0);

}  // namespace snug
