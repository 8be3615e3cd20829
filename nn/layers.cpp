#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/nn/layers.hpp>

namespace snug {
namespace {

/// Held as [inputs, outputs], so that one row of input multiplies it without a transposition.
Variable matrix(ParameterStore& store, const std::string& name, int inputs, int outputs) {
  return store.get(name, {inputs, outputs}, 1 / std::sqrt(static_cast<float>(inputs)));
}

}  // namespace

Linear::Linear(ParameterStore& store, const std::string& name, int inputs, int outputs)
    : weight_(matrix(store, name + ".weight", inputs, outputs)),
      bias_(store.get(name + ".bias", {outputs}, 0)) {}

Variable Linear::operator()(const Variable& x) const { return matmul(x, weight_) + bias_; }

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

}  // namespace snug
