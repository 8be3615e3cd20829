// "None of these" for sound and sensors.
#pragma once

#include <snug/nn/graph/model.hpp>
#include <snug/nn/signal/signal_store.hpp>

namespace snug {

/// `learn_novelty_test` on the training windows of `store`, against made-up noises, tones and movements.
std::optional<NoveltyTest> learn_signal_novelty_test(const Model& model, const SignalStore& store);

}  // namespace snug
