// Layers for eager code. Each takes its parameters from a store, under its name.
#pragma once

#include <snug/autograd/recurrent.hpp>
#include <snug/nn/parameters.hpp>

namespace snug {

/// [rows, inputs] -> [rows, outputs]
class Linear {
 public:
  Linear(ParameterStore& store, const std::string& name, int inputs, int outputs);
  Variable operator()(const Variable& x) const;

 private:
  Variable weight_, bias_;
};

/// Indices -> [indices, width]
class Embedding {
 public:
  Embedding(ParameterStore& store, const std::string& name, int entries, int width, float bound = 0.1F);
  Variable operator()(std::vector<int> indices) const;
  const Variable& table() const { return table_; }

 private:
  Variable table_;
};

/// [steps, batch, inputs] -> [steps, batch, units]
class Lstm {
 public:
  Lstm(ParameterStore& store, const std::string& name, int inputs, int units);
  LstmState zero_state(int batch) const;
  LstmOutput operator()(const Variable& x, const LstmState& state) const { return lstm(x, state, weights_); }

 private:
  LstmWeights weights_;
};

}  // namespace snug
