// Steps with data sets that several commands take.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

/// Throws an InputError if there is nothing to tell apart.
Task task_of(const ImageSet& pictures, const std::string& path);

/// The model's accuracy on the test split at `path`, with a progress bar.
float test_accuracy(const Model& model, const ImageSet& test, const std::string& path);

}  // namespace snug
