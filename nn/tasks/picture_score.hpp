// A classifier's score on test pictures, with its interval, its classes and its mistakes.
#pragma once

#include <snug/nn/tasks/task_data.hpp>

namespace snug {

/// `path` names the data in an error, and `batch` is the most pictures to run at once, or 0 for no limit.
struct PictureTest {
  const ImageSet& pictures;
  const std::string& path;
  int batch;
};

/// The accuracy, or its mean by class where the classes differ in size.
double headline_accuracy(const Model& model, const PictureTest& test, const Observer& observer);
void add_accuracy(Summary& summary, const Model& model, const PictureTest& test, const Observer& observer);

/// Adds the accuracy on a sample of `data.train`, beside the chance that `add_accuracy` has found, and the
/// pictures of either split that seem mislabelled. `model` is in float32.
void add_training_review(Summary& summary, const Model& model, const TrainingData& data);

}  // namespace snug
