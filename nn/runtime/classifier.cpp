
#include <snug/nn/runtime/classifier.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {

Classifier::Classifier(const Model& model, int threads)
    : runtime_(model.graph, model.weights, threads),
      normalisation_(model.normalisation),
      probabilities_(model.labels.size()) {}

std::span<const float> Classifier::operator()(std::span<const std::uint8_t> pixels) {
  const std::span<float> input = runtime_.input();
  if (pixels.size() != input.size())
    fail("classify: expected ", input.size(), " bytes of pixels, got ", pixels.size());
  const std::size_t channels = normalisation_.mean.size();
  for (std::size_t c = 0; c < channels; ++c) {
    const float mean = normalisation_.mean[c], scale = 1 / normalisation_.deviation[c];
    for (std::size_t i = c; i < input.size(); i += channels)
      input[i] = (static_cast<float>(pixels[i]) - mean) * scale;
  }
  isa().softmax(runtime_.run().data(), static_cast<int>(probabilities_.size()), probabilities_.data());

  return probabilities_;
}

}  // namespace snug
