// Learning a NoveltyTest for a trained network.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/tensor/random.hpp>

namespace snug {

/// Made-up inputs that a test learns from beside real ones. Each function gets a real input's bytes.
struct NoveltyExamples {
  using Bytes = std::vector<std::uint8_t>;
  std::function<Bytes(const Bytes&, Random)> retaken;              // as it might be on another day
  std::function<Bytes(const Bytes&, int number, Random)> outlier;  // of no class
};

/// From a few hundred of the `pictures` that `model` learnt from, at its size. The test's limits are set to
/// leave about 95% or more of new pictures of the same kind known. Nothing if the model's features are not
/// finite.
std::optional<NoveltyTest> learn_novelty_test(const Model& model, const Subset& pictures);
/// The same for inputs other than photos.
std::optional<NoveltyTest> learn_novelty_test(const Model& model, const Subset& pictures,
                                              const NoveltyExamples& made_up);

/// The test of `in_float` for its int8 form. Rounding makes the features noisier, so the limit moves by as
/// much as the novelty of `pictures` does.
NoveltyTest recalibrated_novelty_test(const Model& in_float, const Model& in_int8, const Subset& pictures);

}  // namespace snug
