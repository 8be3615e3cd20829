// Recurrent cells over whole sequences. Only the products with the state are done step by step, on weights
// that are packed once. The input's product and each weight gradient are one product over all steps.
#pragma once

#include <snug/autograd/variable.hpp>
#include <snug/tensor/gemm/packed_matrix.hpp>
#include <snug/tensor/highway_cell.hpp>

namespace snug {

struct SequenceOptions {
  Precision precision = Precision::fp32;
  /// Dropout on the recurrent path, [batch, units] or absent: it multiplies every state on its way into a
  /// product, the same at each step.
  Tensor mask;
};

/// Each [batch, units].
struct LstmState {
  Variable hidden, cell;
};

/// Along the last axis of each, the gates are input, forget, candidate and output.
struct LstmWeights {
  Variable input;      // [features, 4 units]
  Variable recurrent;  // [units, 4 units]
  Variable bias;       // [4 units]
};

struct LstmOutput {
  Variable hidden;  // [steps, batch, units]
  LstmState last;
};

/// `inputs` is [steps, batch, features].
LstmOutput lstm(const Variable& inputs, const LstmState& first, const LstmWeights& weights,
                const SequenceOptions& options = {});

/// Each [units, inputs].
struct GateWeights {
  Variable gate, candidate;
};

struct HighwayWeights {
  GateWeights input;  // node 0's
  std::vector<GateWeights> nodes;
};

/// From `inputs`, [steps, batch, features], and the state before them to the states, [steps, batch, units].
Variable highway(const Variable& inputs, const Variable& first, const HighwayCell& cell,
                 const HighwayWeights& weights, const SequenceOptions& options = {});

}  // namespace snug
