// The kinds of layer, and the one table of what is known about each.
//
// A new kind needs a row here. Every switch over kinds lists them all, so the compiler then asks for its
// shape (graph.cpp), its training pass, its step in the runtime, its exports and its cost.
#pragma once

namespace snug {

enum class LayerKind {
  input,
  convolution,
  depthwise,
  linear,
  batch_norm,
  activation,
  max_pool,
  average_pool,  // leaves the padding out of its count, as PyTorch's count_include_pad=False
  global_average,
  add,
  concatenate,  // along the channels
  drop_path,    // stochastic depth: in training, zeroes whole samples
  embedding,    // a word's number to its vector
  highway,      // (input, state) to the next state
  lstm,         // (input, hidden state, cell state) to the next hidden state
  lstm_memory,  // the next cell state of the LSTM that it reads
  multiply,     // element by element; the second input may be 1x1xC, and then scales each channel
  scale,        // by a constant
  dropout,      // in training, zeroes single values and scales up the rest
  flatten,      // a map to a vector, in the order height, width, channel
};

/// The parameters that a kind of layer has. `Graph::parameters` gives their names and shapes.
enum class ParameterSet {
  none,
  dense_filter,
  depthwise_filter,
  batch_norm,
  embedding,
  highway_cell,
  lstm_cell
};

/// How a kind of layer runs in int8.
enum class Int8Form {
  none,         // it does not
  requantises,  // its output has a scale and zero point of its own
  averages,     // its output has the scale and zero point of its input
  selects,      // the same, and each output value is one of the input values
};

struct LayerTraits {
  const char* name = nullptr;  // in model files and reports
  int inputs = 1;
  bool takes_more_inputs = false;
  bool takes_vectors = false;  // its inputs are 1x1xN
  bool has_window = false;
  ParameterSet parameters = ParameterSet::none;
  Int8Form int8 = Int8Form::none;
  bool identity_at_inference = false;  // it only regularises training
};

constexpr LayerTraits traits_of(LayerKind kind) {
  using enum LayerKind;
  constexpr Int8Form requantises = Int8Form::requantises, selects = Int8Form::selects;
  switch (kind) {
    case input: return {.name = "input", .inputs = 0, .int8 = requantises};
    case convolution:
      return {.name = "convolution",
              .has_window = true,
              .parameters = ParameterSet::dense_filter,
              .int8 = requantises};
    case depthwise:
      return {.name = "depthwise",
              .has_window = true,
              .parameters = ParameterSet::depthwise_filter,
              .int8 = requantises};
    case linear:
      return {.name = "linear",
              .takes_vectors = true,
              .parameters = ParameterSet::dense_filter,
              .int8 = requantises};
    case batch_norm: return {.name = "batch_norm", .parameters = ParameterSet::batch_norm};
    case activation: return {.name = "activation", .int8 = requantises};
    case max_pool: return {.name = "max_pool", .has_window = true, .int8 = selects};
    case average_pool: return {.name = "average_pool", .has_window = true, .int8 = Int8Form::averages};
    case global_average: return {.name = "global_average", .int8 = requantises};
    case add: return {.name = "add", .takes_more_inputs = true, .int8 = requantises};
    case concatenate: return {.name = "concatenate", .takes_more_inputs = true, .int8 = selects};
    case drop_path: return {.name = "drop_path", .identity_at_inference = true};
    case embedding: return {.name = "embedding", .parameters = ParameterSet::embedding};
    case highway:
      return {
          .name = "highway", .inputs = 2, .takes_vectors = true, .parameters = ParameterSet::highway_cell};
    case lstm:
      return {.name = "lstm", .inputs = 3, .takes_vectors = true, .parameters = ParameterSet::lstm_cell};
    case lstm_memory: return {.name = "lstm_memory"};
    case multiply: return {.name = "multiply", .inputs = 2, .int8 = requantises};
    case scale: return {.name = "scale"};
    case dropout: return {.name = "dropout", .identity_at_inference = true};
    case flatten: return {.name = "flatten", .int8 = selects};
  }
  return {};
}

constexpr const char* name_of(LayerKind kind) { return traits_of(kind).name; }

}  // namespace snug
