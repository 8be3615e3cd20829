#include <array>

#include <snug/autograd/indexing.hpp>
#include <snug/autograd/row_sums.hpp>
#include <snug/autograd/sequence.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

using kernels::Block;

struct Lstm {
  Tensor x, input_weights, recurrent_weights;  // x is [steps * batch, features]
  int steps, batch, units;
  Precision precision;
  Steps gates, cells;
  MaskedSteps hidden;  // like `cells`, it starts with the first state

  kernels::LstmStep at(int step) const {
    return {units, gates[step].data, cells[step].data, cells[step + 1].data};
  }

  void forward(const Tensor& bias) const {
    PackedMatrix(input_weights, precision, x.size(0)).multiply(x, every_row(bias), gates.all);
    std::array<PackedMatrix, 4> weights;  // by gate, so that one thread can have all four of some units
    for (int g = 0; g < 4; ++g)
      weights[g] = {recurrent_weights.narrow(1, g * units, units), precision, x.size(0)};
    hidden.apply_mask(0, {{0, batch}, {0, units}});
    for_each_block({steps, batch, units, 4 * units}, [&](int step, Block block) {
      Matrix sums = gates[step];
      for (const PackedMatrix& gate : weights) {
        gate.multiply(hidden.masked[step], sums, sums, block);
        sums.data += units;
      }
      isa().lstm(at(step), block, hidden.plain[step + 1].data);
      hidden.apply_mask(step + 1, block);
    });
  }

  /// Turns `gates` into their gradients, and carries `d_hidden` and `d_cell` back to the first state.
  void backward(const Steps& d_hidden, const Tensor& d_cell, bool first_too) const {
    const PackedMatrix weights(recurrent_weights.transpose(), precision);
    const MaskedProduct back(hidden.mask);
    for_each_block({steps + (first_too ? 1 : 0), batch, units, 4 * units}, [&](int stage, Block block) {
      const int step = steps - 1 - stage;
      if (step + 1 < steps) back.add(gates[step + 1], weights, d_hidden[step + 1], block);
      if (step >= 0) isa().lstm_backward(at(step), block, d_hidden[step + 1].data, d_cell.data());
    });
  }

  /// source^T gates, laid out like `weights` so that nothing has to turn it round.
  Tensor weight_gradient(const Tensor& source, const Tensor& weights) const {
    if (weights.is_contiguous())
      return PackedMatrix(gates.all, precision, source.size(1)).multiply(source.transpose());
    return PackedMatrix(source, precision).multiply(gates.all.transpose()).transpose();
  }
};

}  // namespace

LstmOutput lstm(const Variable& inputs, const LstmState& first, const LstmWeights& weights,
                const SequenceOptions& options) {
  const int steps = inputs.size(0), batch = inputs.size(1), features = inputs.size(2);
  const int units = weights.recurrent.size(0), rows = steps * batch;
  const Shape state{batch, units};
  if (inputs.shape().rank() != 3 || rows == 0 || first.hidden.shape() != state ||
      first.cell.shape() != state || weights.input.shape() != Shape{features, 4 * units} ||
      weights.recurrent.shape() != Shape{units, 4 * units} || weights.bias.shape() != Shape{4 * units} ||
      (options.mask && options.mask.shape() != state)) {
    fail("lstm: inputs ", inputs.shape(), ", state ", first.hidden.shape(), " and ", first.cell.shape(),
         " do not match weights ", weights.input.shape(), ", ", weights.recurrent.shape(), " and ",
         weights.bias.shape(), ", or the mask");
  }

  // The cells and then the hidden states. The result is the part from the last cell on.
  const Steps states(2 * (steps + 1), batch, units);
  const Lstm run{inputs.value().reshape({rows, features}),
                 weights.input.value(),
                 weights.recurrent.value(),
                 steps,
                 batch,
                 units,
                 options.precision,
                 Steps(steps, batch, 4 * units),
                 Steps(states.rows(0, steps + 1), batch),
                 MaskedSteps(Steps(states.rows(steps + 1, steps + 1), batch),
                             options.mask ? options.mask.contiguous() : Tensor())};
  run.cells.rows(0, 1).assign(first.cell.value());
  run.hidden.plain.rows(0, 1).assign(first.hidden.value());
  run.forward(weights.bias.value().contiguous());

  const auto backward = [run, x = inputs.sink(), hidden = first.hidden.sink(), cell = first.cell.sink(),
                         input = weights.input.sink(), recurrent = weights.recurrent.sink(),
                         bias = weights.bias.sink()](const Tensor& g) {
    const Steps sums(g.clone(), run.batch), d_hidden(sums.rows(1, run.steps + 1), run.batch);
    run.backward(d_hidden, sums.rows(0, 1), static_cast<bool>(hidden));
    hidden.add(d_hidden.rows(0, 1));
    cell.add(sums.rows(0, 1));
    if (x)
      x.add(PackedMatrix(run.input_weights.transpose(), run.precision)
                .multiply(run.gates.all)
                .reshape(x.shape));
    if (input) input.add(run.weight_gradient(run.x, run.input_weights));
    if (recurrent)
      recurrent.add(run.weight_gradient(run.hidden.masked.rows(0, run.steps), run.recurrent_weights));
    const RowSums d_bias(4 * run.units);
    d_bias.add(run.gates.all, [](Index, float*) {});
    bias.add(d_bias.total());
  };
  const Variable result =
      Variable::result(states.rows(steps, steps + 2),
                       {inputs.node(), first.hidden.node(), first.cell.node(), weights.input.node(),
                        weights.recurrent.node(), weights.bias.node()},
                       backward);
  return {reshape(narrow(result, 0, 2 * batch, rows), {steps, batch, units}),
          {narrow(result, 0, rows + batch, batch), narrow(result, 0, 0, batch)}};
}

}  // namespace snug
