// Layers that own nothing: each takes its parameters from a store, under its name, so that networks can share
// them. The search's controller is built from these. For a network of your own, see nn/modules.hpp.
#pragma once

#include <snug/autograd/recurrent.hpp>
#include <snug/nn/parameters.hpp>

namespace snug {

/// x W + b: [rows, inputs] -> [rows, outputs]. W is stored as [inputs, outputs], so that the controller's
/// single rows multiply it without a transposition, and checkpoints hold it that way.
class Linear {
 public:
  Linear(ParameterStore& store, const std::string& name, int inputs, int outputs);
  Variable operator()(const Variable& x) const;

 private:
  Variable weight_, bias_;
};

/// Looks up rows of a table: indices -> [indices, width]
class Embedding {
 public:
  Embedding(ParameterStore& store, const std::string& name, int entries, int width, float bound = 0.1F);
  Variable operator()(std::vector<int> indices) const;
  const Variable& table() const { return table_; }

 private:
  Variable table_;
};

/// One LSTM layer: [steps, batch, inputs] -> [steps, batch, units]
class Lstm {
 public:
  Lstm(ParameterStore& store, const std::string& name, int inputs, int units);
  LstmState zero_state(int batch) const;
  LstmOutput operator()(const Variable& x, const LstmState& state) const { return lstm(x, state, weights_); }

 private:
  LstmWeights weights_;
};

/// A graph's cell parameters, in the order of `Graph::parameters`, as the fused cells take them.
LstmWeights lstm_weights(const std::vector<Variable>& parameters);
HighwayWeights highway_weights(const std::vector<Variable>& parameters);

}  // namespace snug
