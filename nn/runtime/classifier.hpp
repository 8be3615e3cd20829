#pragma once

#include <cstdint>

#include <snug/nn/runtime/integer.hpp>
#include <snug/nn/runtime/runtime.hpp>

namespace snug {

/// A trained picture model, from pixels to probabilities. A call allocates nothing.
class Classifier {
 public:
  explicit Classifier(const Model& model, int threads = 1);

  /// `pixels` is [height][width][channel] at the model's input size. The result is in label order, and valid
  /// until the next call.
  std::span<const float> operator()(std::span<const std::uint8_t> pixels);

  /// Of the last call.
  std::span<const float> logits() const { return logits_; }

 private:
  Runtime runtime_;
  Normalisation normalisation_;
  std::vector<ByteTable> tables_;  // the same, in int8
  std::span<const float> logits_;
  std::vector<float> probabilities_;
};

}  // namespace snug
