// The wiring of a recurrent highway cell, as in ENAS and DARTS.
#pragma once

#include <array>
#include <vector>

#include <snug/tensor/activation.hpp>

namespace snug {

/// The activations that a node can have. The backward pass finds their derivatives from their results alone.
inline constexpr std::array highway_activations{Activation::none, Activation::relu, Activation::sigmoid,
                                                Activation::tanh};

/// With source s: node = s + sigmoid(gate) * (activation(candidate) - s), where gate and candidate are linear
/// in s. Node 0 has the previous state as its source and tanh as its activation, and also reads the input.
struct HighwayNode {
  Activation activation = Activation::tanh;
  int source = -1;
  bool operator==(const HighwayNode&) const = default;
};

struct HighwayCell {
  static constexpr int max_nodes = 64;

  std::vector<HighwayNode> nodes;
  std::vector<int> outputs;  // their mean is the new state

  int size() const { return static_cast<int>(nodes.size()); }
  /// The nodes that nothing reads.
  std::vector<int> loose_ends() const;
  /// Throws unless every node reads an earlier one and the outputs are distinct nodes.
  void validate() const;
  bool operator==(const HighwayCell&) const = default;
};

}  // namespace snug
