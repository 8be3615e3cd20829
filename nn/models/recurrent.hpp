// Language models: an embedding, one recurrent cell, and a decoder that is tied to the embedding. Their graph
// is one step, from a word's number to the next word's logits.
#pragma once

#include <optional>

#include <snug/nn/graph/builder.hpp>

namespace snug {

constexpr int max_hidden = 8192;

/// The embedding is most of a language model, and makes most of its work as the decoder. It can be smaller
/// than vocabulary x hidden units.
struct EmbeddingSize {
  std::optional<int> words;  // the commonest, which have a row each; the others share that of <unk>
  std::optional<int> width;  // if the cell has another, a linear layer leads from its state to the decoder
};

/// Appends `cell`, a highway or LSTM layer with its width, on `x`, and its states.
int append_cell(GraphBuilder& net, Layer cell, int x);

Graph highway_model(const HighwayCell& cell, int hidden, int vocabulary, const EmbeddingSize& embedding = {});
Graph lstm_model(int hidden, int vocabulary, const EmbeddingSize& embedding = {});

/// The embedding of a language model.
inline const Layer& embedding_of(const Graph& graph) { return graph[1]; }

/// The highway or LSTM layer, or null if there is none.
const Layer* recurrent_cell(const Graph& graph);

/// Throws unless `graph` is one that `highway_model` or `lstm_model` builds, perhaps with int8 weights.
void require_language_model(const Graph& graph);

/// From a vector to the next state, without the embedding and the decoder: what Cassimon et al. cost.
Graph cell_alone(const Graph& graph);

/// The same network on the same parameters, with its cell written out as linear and elementwise layers.
Graph expand_cells(const Graph& graph);

}  // namespace snug
