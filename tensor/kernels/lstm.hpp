// The elementwise part of an LSTM step for one sample: c = f c' + i g, h = o tanh(c).
#pragma once

#include <snug/tensor/kernels/activations.hpp>

namespace snug::SNUG_TARGET {

inline void lstm_cell(float* gates, const float* previous_cell, int units, float* cell, float* hidden) {
  const Index n = units;
  for_each_vector(n, [=](auto at) {
    const Vec i = sigmoid(at.read(gates)), f = sigmoid(at.read(gates + n));
    const Vec g = tanh(at.read(gates + 2 * n)), o = sigmoid(at.read(gates + 3 * n));
    const Vec c = fma(f, at.read(previous_cell), i * g);
    at.write(gates, i);
    at.write(gates + n, f);
    at.write(gates + 2 * n, g);
    at.write(gates + 3 * n, o);
    at.write(cell, c);
    at.write(hidden, o * tanh(c));
  });
}

inline void lstm_cell_backward(const float* gates, const float* previous_cell, const float* cell, int units,
                               const float* hidden_gradient, float* cell_gradient, float* gate_gradients) {
  const Index n = units;
  for_each_vector(n, [=](auto at) {
    const Vec i = at.read(gates), f = at.read(gates + n), g = at.read(gates + 2 * n),
              o = at.read(gates + 3 * n);
    const Vec squashed = tanh(at.read(cell)), dh = at.read(hidden_gradient);
    const Vec dc = fma(dh * o, tanh_slope(squashed), at.read(cell_gradient));
    at.write(gate_gradients, dc * g * sigmoid_slope(i));
    at.write(gate_gradients + n, dc * at.read(previous_cell) * sigmoid_slope(f));
    at.write(gate_gradients + 2 * n, dc * i * tanh_slope(g));
    at.write(gate_gradients + 3 * n, dh * squashed * sigmoid_slope(o));
    at.write(cell_gradient, dc * f);
  });
}

}  // namespace snug::SNUG_TARGET
