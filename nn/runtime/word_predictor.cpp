#include <algorithm>

#include <snug/nn/runtime/word_predictor.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {

WordPredictor::WordPredictor(const Model& model, int threads)
    : runtime_(model.graph, model.weights, threads),
      end_of_line_(static_cast<int>(std::ranges::find(model.labels, end_token) - model.labels.begin())),
      probabilities_(model.labels.size()) {
  if (!model.graph.task().text) fail("predict: a picture model cannot read words");
  restart();
}

void WordPredictor::read(int word) {
  if (word < 0 || word >= std::ssize(probabilities_))
    fail("predict: no word ", word, " among ", probabilities_.size());
  runtime_.input()[0] = static_cast<float>(word);
  logits_ = runtime_.run();
}

std::span<const float> WordPredictor::probabilities() {
  isa().softmax(logits_.data(), static_cast<int>(logits_.size()), probabilities_.data());
  return probabilities_;
}

void WordPredictor::restart() {
  runtime_.clear_states();
  read(end_of_line_);
}

}  // namespace snug
