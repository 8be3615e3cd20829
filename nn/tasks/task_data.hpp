// --data for a new model: pictures or text, as the commands see them.
#pragma once

#include <snug/apps/cli/summary.hpp>
#include <snug/apps/picture_data.hpp>
#include <snug/nn/learner.hpp>

namespace snug {

/// The training split, and what is held out of it.
class Data {
 public:
  Data(DataOptions options, bool is_text, const HeightChooser& choose = {});
  Data(const Data&) = delete;  // its subsets point into it
  Data& operator=(const Data&) = delete;

  /// Names the classes of CIFAR or IDX files. Call it once nothing can be refused, so that an error stands
  /// alone.
  void announce() const;
  const Task& task() const { return task_; }
  Dataset examples() const;
  /// Pictures of this shape alone.
  Dataset examples(const MapShape& shape) const;
  const std::vector<int>& resolutions() const { return pictures_.heights; }
  const std::vector<std::string>& labels() const {
    return task_.text ? corpus_.vocabulary : pictures_.train.classes;
  }
  /// Pictures or words.
  int size() const;
  /// Of the training and validation examples.
  std::uint32_t checksum() const;
  /// That, with checksums of the labels' names and of the test split as far as it is read, and a line that
  /// says what they hold.
  Json identity() const;

  /// Reads the test split and checks that it is of the same kind. Returns its size over the validation
  /// data's.
  double load_test();
  /// Scores it, at most `batch` pictures at a time.
  void add_test_score(Summary& summary, const Model& model, int batch = 0) const;
  const ImageSet& test_pictures() const { return pictures_.test; }

 private:
  DataOptions options_;
  Task task_;
  PictureData pictures_;
  TrainingData split_;
  Corpus corpus_;
};

}  // namespace snug
