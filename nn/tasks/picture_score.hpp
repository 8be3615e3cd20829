// A model's score on the test split, as the commands show it.
#pragma once

#include <snug/apps/cli/summary.hpp>
#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

/// With its interval, the figures for each class and the mistakes. `path` names the data in an error, and
/// `batch` is the most pictures to run at once, or 0.
void add_accuracy(Summary& summary, const Model& model, const ImageSet& test, const std::string& path,
                  int batch);

/// The headline of a float32 model, to stand beside that of its int8 form.
void add_float_accuracy(Summary& summary, const Model& model, const ImageSet& test, const std::string& path,
                        int batch);

}  // namespace snug
