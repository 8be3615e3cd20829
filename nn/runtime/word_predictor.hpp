#pragma once

#include <snug/nn/graph/model.hpp>
#include <snug/nn/runtime/runtime.hpp>

namespace snug {

/// A trained language model, stepped word by word. A call allocates nothing.
class WordPredictor {
 public:
  /// Starts as at the beginning of a line.
  explicit WordPredictor(const Model& model, int threads = 1);

  /// Reads the word with this number in the model's vocabulary.
  void read(int word);
  /// Of each word coming next, valid until the next `read`.
  std::span<const float> probabilities();
  std::span<const float> logits() const { return logits_; }
  /// Forgets what it has read.
  void restart();

 private:
  Runtime runtime_;
  int end_of_line_;
  std::span<const float> logits_;
  std::vector<float> probabilities_;
};

}  // namespace snug
