#pragma once

#include <snug/autograd/variable.hpp>

namespace snug {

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

/// An LSTM over `inputs` of [steps, batch, features]. Only the recurrent product is done step by step: the
/// input product and the weights' gradients are each one product over all steps.
LstmOutput lstm(const Variable& inputs, const LstmState& first, const LstmWeights& weights);

}  // namespace snug
