// Runs a language model's graph over whole sequences on the autograd engine.
#pragma once

#include <snug/data/corpus.hpp>
#include <snug/nn/parameters.hpp>
#include <snug/tensor/gemm/packed_matrix.hpp>

namespace snug {

/// Chances of being dropped. Each mask is drawn once for a sequence, and holds at all of its steps.
struct Dropout {
  float words = 0;  // whole rows of the embedding
  float input = 0, hidden = 0, output = 0;
};

struct SequenceSettings {
  Precision precision = Precision::fp32;
  Dropout dropout;
  Random random{0};
  /// Gives up on a batch whose states have a larger root mean square than this. 0 for no limit.
  float largest_state = 0;
};

/// The hidden state and, for an LSTM, its memory, each [streams, units]. Empty for all zeros.
using CarriedState = std::vector<Tensor>;

struct SequenceResult {
  Variable loss;    // the mean cross-entropy; false if the state exploded
  Variable states;  // [steps, streams, units], before dropout
};

/// Starts from `state` and leaves the last one there, or none if it exploded.
SequenceResult read_sequence(const Graph& graph, ParameterStore& parameters, const TextBatch& batch,
                             CarriedState& state, const SequenceSettings& settings);

/// Over every token of `text` but the first, read as up to 32 streams. Infinite if the state explodes.
float perplexity(const Graph& graph, ParameterStore& parameters, std::span<const int> text,
                 const SequenceSettings& settings = {}, const std::function<void(int)>& progress = {});

/// What to multiply the perplexity of `text` by, if `unknown` of its tokens after the first are <unk> for
/// lack of a word. Predicting <unk> does not say which word comes, so its probability is shared among ten
/// million possible words, as with the "dictionary upper bound" of IRSTLM: 1e7 ^ (unknown / tokens scored).
float unknown_word_penalty(std::span<const int> text, int unknown);

/// An upper estimate of what a training step on `words` allocates, with the weights and the optimiser's
/// state.
std::int64_t sequence_bytes(const Graph& graph, int words);

}  // namespace snug
