// Recurrent cells from plain operations, so that autograd does all the calculus. The tests hold the fused
// cells against these. `mask` is dropout on the state, and may be absent.
#pragma once

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/recurrent.hpp>

namespace snug {

/// [steps, batch, features] -> [batch, features]
inline Variable step_of(const Variable& x, int step) {
  return reshape(narrow(x, 0, step, 1), {x.size(1), x.size(2)});
}
inline Variable masked(const Variable& x, const Tensor& mask) { return mask ? x * Variable(mask) : x; }

/// The states of all steps, [steps x batch, units]. Each node lets a gate choose between its source and
/// something new.
inline Variable composed_highway(const Variable& x, Variable h, const HighwayCell& cell,
                                 const HighwayWeights& w, const Tensor& mask = {}) {
  std::vector<Variable> all;
  for (int step = 0; step < x.size(0); ++step) {
    std::vector<Variable> states;
    for (int node = 0; node < cell.size(); ++node) {
      const Variable s = node == 0 ? h : states[cell.nodes[node].source];
      Variable gate = matmul(masked(s, mask), transpose(w.nodes[node].gate));
      Variable candidate = matmul(masked(s, mask), transpose(w.nodes[node].candidate));
      if (node == 0) {
        gate = gate + matmul(step_of(x, step), transpose(w.input.gate));
        candidate = candidate + matmul(step_of(x, step), transpose(w.input.candidate));
      }
      states.push_back(s + sigmoid(gate) * (activate(candidate, cell.nodes[node].activation) - s));
    }
    h = Variable(Tensor::zeros(h.shape()));
    for (const int node : cell.outputs) h = h + states[node] * (1 / static_cast<float>(cell.outputs.size()));
    all.push_back(h);
  }
  return concatenate(all, 0);
}

/// The hidden states of all steps and then the last memory, [(steps + 1) x batch, units].
inline Variable composed_lstm(const Variable& x, LstmState state, const LstmWeights& w,
                              const Tensor& mask = {}) {
  const int units = state.hidden.size(1);
  std::vector<Variable> all;
  for (int step = 0; step < x.size(0); ++step) {
    const Variable sums =
        matmul(step_of(x, step), w.input) + matmul(masked(state.hidden, mask), w.recurrent) + w.bias;
    const auto gate = [&](int i) { return narrow(sums, 1, i * units, units); };
    state.cell = sigmoid(gate(1)) * state.cell + sigmoid(gate(0)) * tanh(gate(2));
    all.push_back(state.hidden = sigmoid(gate(3)) * tanh(state.cell));
  }
  all.push_back(state.cell);
  return concatenate(all, 0);
}

}  // namespace snug
