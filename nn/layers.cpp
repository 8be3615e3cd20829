#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/nn/layers.hpp>

namespace snug {
namespace {

/// A weight of [inputs, outputs] that starts uniform within 1 / sqrt(fan-in).
Variable matrix(ParameterStore& store, const std::string& name, int inputs, int outputs) {
  return store.get(name, {inputs, outputs}, 1 / std::sqrt(static_cast<float>(inputs)));
}

}  // namespace

Linear::Linear(ParameterStore& store, const std::string& name, int inputs, int outputs)
    : weight_(matrix(store, name + ".weight", inputs, outputs)),
      bias_(store.get(name + ".bias", {outputs}, 0)) {}

Variable Linear::operator()(const Variable& x) const { return linear(x, transpose(weight_), bias_); }

Embedding::Embedding(ParameterStore& store, const std::string& name, int entries, int width, float bound)
    : table_(store.get(name + ".table", {entries, width}, bound)) {}

Variable Embedding::operator()(std::vector<int> indices) const { return take(table_, std::move(indices)); }

Lstm::Lstm(ParameterStore& store, const std::string& name, int inputs, int units)
    : weights_{matrix(store, name + ".input", inputs, 4 * units),
               matrix(store, name + ".recurrent", units, 4 * units),
               store.get(name + ".bias", {4 * units}, 0)} {}

LstmState Lstm::zero_state(int batch) const {
  const Variable zeros(Tensor::zeros({batch, weights_.recurrent.size(0)}));
  return {zeros, zeros};
}

LstmWeights lstm_weights(const std::vector<Variable>& parameters) {
  constexpr Index gates = lstm_gate_names.size();
  const auto joined = [&](Index group) {
    return concatenate({parameters.begin() + gates * group, parameters.begin() + gates * (group + 1)}, 0);
  };
  return {transpose(joined(0)), transpose(joined(1)), joined(2)};
}

HighwayWeights highway_weights(const std::vector<Variable>& parameters) {
  HighwayWeights weights{{parameters[0], parameters[1]}};
  for (std::size_t i = 2; i < parameters.size(); i += 2)
    weights.nodes.push_back({parameters[i], parameters[i + 1]});
  return weights;
}

}  // namespace snug
