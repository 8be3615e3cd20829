// What a graph holds and computes, whatever the device.
#pragma once

#include <cstdint>

#include <snug/nn/graph/graph.hpp>

namespace snug {

constexpr std::int64_t max_stored_values = 500'000'000;  // what a model file can hold

struct Counts {
  std::int64_t parameters = 0;     // trainable
  std::int64_t stored_values = 0;  // with batch norm's statistics
  std::int64_t macs = 0;           // multiply-accumulates of convolutions and matrices, for one input
  std::int64_t weight_bytes = 0;   // as a model file stores them
};

Counts count(const Graph& graph, const Layer& layer);
/// Shared parameters count once.
Counts count(const Graph& graph);

/// The most values that are alive at once if the layers run one by one, none fused.
std::int64_t peak_activations(const Graph& graph);

}  // namespace snug
