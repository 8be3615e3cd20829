#pragma once

#include <cstdint>

#include <snug/nn/runtime/integer.hpp>
#include <snug/nn/runtime/runtime.hpp>

namespace snug {

/// A trained classifier, from pixels to probabilities. A call allocates nothing.
class Classifier {
 public:
  explicit Classifier(const Model& model, int threads = 1);

  /// `pixels` is [height][width][channel] at the model's input size, or a window from a `WindowStream`. The
  /// result is in label order, and valid until the next call.
  std::span<const float> operator()(std::span<const std::uint8_t> pixels);

  /// Of the last call.
  std::span<const float> logits() const { return logits_; }
  /// Of the last call: the input of the last linear layer.
  std::span<const float> features() { return runtime_.features(); }
  /// Whether the last picture was like those that the model learnt from. Nothing if it has no NoveltyTest.
  std::optional<bool> known();

 private:
  void set_input(std::span<const std::uint8_t> pixels);

  Runtime runtime_;
  std::size_t runs_;  // for one call
  Normalisation normalisation_;
  std::vector<ByteTable> tables_;  // the same, in int8
  std::span<const float> logits_;
  std::vector<float> probabilities_;
  std::optional<NoveltyTest> novelty_test_;
  float contrast_ = 0;  // of the last picture
};

}  // namespace snug
