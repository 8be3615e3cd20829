// Language models: an embedding, one recurrent cell, and a decoder that is tied to the embedding. Their graph
// is one step, from a word's number to the next word's logits.
#pragma once

#include <snug/nn/graph/graph.hpp>

namespace snug {

constexpr int max_hidden = 8192;

Graph highway_model(const HighwayCell& cell, int hidden, int vocabulary);
Graph lstm_model(int hidden, int vocabulary);

/// The highway or LSTM layer, or null if there is none.
const Layer* recurrent_cell(const Graph& graph);

/// Throws unless `graph` is one that `highway_model` or `lstm_model` builds.
void require_language_model(const Graph& graph);

/// From a vector to the next state, without the embedding and the decoder: what Cassimon et al. cost.
Graph cell_alone(const Graph& graph);

/// The same network on the same parameters, with its cell written out as linear and elementwise layers.
Graph expand_cells(const Graph& graph);

}  // namespace snug
