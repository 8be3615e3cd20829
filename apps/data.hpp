// --data: pictures or text, as the commands see them.
#pragma once

#include <snug/apps/command_line.hpp>
#include <snug/apps/summary.hpp>
#include <snug/nn/learner.hpp>

namespace snug {

struct DataOptions {
  std::string path;
  CorpusSettings text;
  int resolution = 0;  // the height to scale pictures to

  /// `cutting` adds the options that a trained model has fixed already.
  std::vector<Option> options(bool required, bool cutting = true);
  /// Whether it is text, for commands that have no network to tell them.
  bool looks_like_text() const;
  bool looks_like_photos() const;
  /// For when there is no data: 32x32 RGB with 10 classes, or 10,000 words.
  Task usual_task(bool is_text) const;
};

/// The training split, and what is held out of it.
class Data {
 public:
  /// Pictures are prepared at each of `heights`, which ascend. With none, photos are 32x32 and others stay as
  /// they are.
  Data(DataOptions options, bool is_text, std::vector<int> heights = {});
  Data(const Data&) = delete;  // its subsets point into it
  Data& operator=(const Data&) = delete;

  const Task& task() const { return task_; }
  Dataset examples() const;
  /// Pictures of this shape alone.
  Dataset examples(const MapShape& shape) const;
  const std::vector<int>& resolutions() const { return heights_; }
  void add_resolutions(std::vector<int> heights);
  const std::vector<std::string>& labels() const {
    return task_.text ? corpus_.vocabulary : pictures_.classes;
  }
  /// Pictures or words.
  int size() const;
  std::uint32_t checksum() const;

  /// Reads the test split and checks that it is of the same kind. Returns its size over the validation
  /// data's.
  double load_test();
  /// Scores it, at most `batch` pictures at a time.
  void add_test_score(Summary& summary, const Model& model, int batch = 0) const;

 private:
  DataOptions options_;
  Task task_;
  std::vector<int> heights_;
  ImageSet pictures_, test_pictures_;
  TrainingData split_;
  Corpus corpus_;
};

/// Scores a saved model on the test split.
void add_test_score(Summary& summary, const Model& model, DataOptions options);

}  // namespace snug
