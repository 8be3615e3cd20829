
#include <snug/nn/runtime/classifier.hpp>
#include <snug/nn/runtime/novelty.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {

Classifier::Classifier(const Model& model, int threads)
    : runtime_(model.graph, model.weights, threads),
      runs_(model.graph.task().input.runs_per_answer()),
      normalisation_(model.normalisation),
      tables_(model.graph.is_int8() ? input_tables(model) : std::vector<ByteTable>()),
      probabilities_(model.graph.task().classes),
      novelty_test_(model.novelty_test) {
  if (model.graph.task().text) fail("classify: a language model takes no pictures");
}

std::span<const float> Classifier::operator()(std::span<const std::uint8_t> pixels) {
  const std::size_t size = runtime_.input().size() + runtime_.byte_input().size();
  if (pixels.size() != size * runs_)
    fail("classify: expected ", size * runs_, " bytes of pixels, got ", pixels.size());
  if (novelty_test_) contrast_ = contrast(pixels, static_cast<int>(normalisation_.mean.size()));
  runtime_.clear_states();
  for (std::size_t run = 0; run < runs_; ++run) {
    set_input(pixels.subspan(run * size, size));
    logits_ = runtime_.run();
  }
  isa().softmax(logits_.data(), static_cast<int>(logits_.size()), probabilities_.data());
  return probabilities_;
}

void Classifier::set_input(std::span<const std::uint8_t> pixels) {
  const std::span<float> input = runtime_.input();
  const std::span<std::uint8_t> bytes = runtime_.byte_input();
  const std::size_t channels = normalisation_.mean.size();
  for (std::size_t c = 0; c < channels; ++c) {
    const float mean = normalisation_.mean[c], scale = 1 / normalisation_.deviation[c];
    for (std::size_t i = c; i < input.size(); i += channels)
      input[i] = (static_cast<float>(pixels[i]) - mean) * scale;
    for (std::size_t i = c; i < bytes.size(); i += channels)
      bytes[i] = static_cast<std::uint8_t>(tables_[c][pixels[i]] + 128);
  }
}

std::optional<bool> Classifier::known() {
  if (!novelty_test_) return std::nullopt;
  const std::span<const float> values = features();
  if (std::ssize(values) < novelty_test_->features()) fail("classify: the novelty test is another network's");
  return contrast_ >= novelty_test_->min_contrast &&
         novelty(*novelty_test_, values) <= novelty_test_->max_novelty;
}

}  // namespace snug
