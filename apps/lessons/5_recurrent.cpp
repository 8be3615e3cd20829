// An LSTM and a highway cell: docs/lessons/5-recurrent.md
#include <snug/apps/lessons/composed_cells.hpp>
#include <snug/apps/lessons/lesson.hpp>
#include <snug/nn/parameters.hpp>

using namespace snug;

constexpr int steps = 35, batch = 16, units = 64;

/// Both give the states of every step. `x` is their input.
template <class Composed, class Fused>
void compare(const char* name, const Variable& x, const Composed& composed, const Fused& fused) {
  const auto gradient = [&](const auto& cell) {
    x.clear_gradient();
    mean_square(cell()).backward();
    return x.gradient() * (steps * batch * units);
  };
  std::cout << name << ", forward and backward: composed " << milliseconds([&] { gradient(composed); })
            << " ms, fused " << milliseconds([&] { gradient(fused); }) << " ms\n";
  claim(nearly_equal(composed().value(), fused().value().reshape({steps * batch, units})) &&
            nearly_equal(gradient(composed), gradient(fused)),
        "The states agree, and so do the gradients.");
}

int main() {
  ParameterStore store(Random(1));
  const Variable x = store.get("x", {steps, batch, units}, 1), zeros(Tensor::zeros({batch, units}));

  const LstmWeights w{store.get("input", {units, 4 * units}, 0.1F),
                      store.get("recurrent", {units, 4 * units}, 0.1F), store.get("bias", {4 * units}, 0.1F)};
  compare(
      "LSTM", x,
      [&] {
        return narrow(composed_lstm(x, {zeros, zeros}, w), 0, 0, steps * batch);
      },
      [&] {
        return lstm(x, {zeros, zeros}, w).hidden;
      });

  // Node 0 reads the input and the state. Nodes 1 and 2 read node 0, and their mean is the next state.
  const HighwayCell cell{{{Activation::tanh, -1}, {Activation::relu, 0}, {Activation::sigmoid, 0}}, {1, 2}};
  const auto pair = [&](const std::string& name) {
    return GateWeights{store.get(name + ".gate", {units, units}, 0.1F),
                       store.get(name + ".candidate", {units, units}, 0.1F)};
  };
  const HighwayWeights pairs{pair("in"), {pair("node0"), pair("node1"), pair("node2")}};
  compare(
      "Highway cell", x, [&] { return composed_highway(x, zeros, cell, pairs); },
      [&] { return highway(x, zeros, cell, pairs); });
}
