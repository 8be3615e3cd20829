#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/recurrent.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/matmul.hpp>

namespace snug {
namespace {

float* row(const Tensor& matrix, int index) { return matrix.data() + Index{index} * matrix.size(1); }

/// c += a b, for `rows` rows of contiguous matrices.
void add_product(int rows, const float* a, const Tensor& b, float* c) {
  isa().product({rows, b.size(1), b.size(0), a, b.size(0), 1, b.data(), b.size(1), c, b.size(1), true});
}

/// From the input's share of the gates, [steps * batch, 4 units], to all states, [2 (steps + 1) batch,
/// units]: the hidden ones and then the cells, each starting with `first`.
Variable recur(const Variable& from_input, const LstmState& first, const Variable& recurrent) {
  const int rows = from_input.size(0), batch = first.hidden.size(0), units = recurrent.size(0);
  const int cells = rows + batch;
  const Tensor weights = recurrent.value().contiguous(), gates = from_input.value().clone();
  const Tensor states = Tensor::uninitialised({2 * cells, units});
  states.narrow(0, 0, batch).assign(first.hidden.value());
  states.narrow(0, cells, batch).assign(first.cell.value());
  for (int step = 0; step < rows; step += batch) {
    add_product(batch, row(states, step), weights, row(gates, step));
    for (int i = step; i < step + batch; ++i) {
      isa().lstm_cell(row(gates, i), row(states, cells + i), units, row(states, cells + i + batch),
                      row(states, i + batch));
    }
  }

  const auto backward = [=, from_input = from_input.sink(), hidden = first.hidden.sink(),
                         cell = first.cell.sink(), recurrent = recurrent.sink()](const Tensor& g) {
    const Tensor d_states = g.clone(), d_gates = Tensor::uninitialised(gates.shape());
    const Tensor transposed = weights.transpose().clone(), d_cell = g.narrow(0, cells + rows, batch).clone();
    for (int step = rows - batch; step >= 0; step -= batch) {
      for (int i = step; i < step + batch; ++i) {
        isa().lstm_cell_backward(row(gates, i), row(states, cells + i), row(states, cells + i + batch), units,
                                 row(d_states, i + batch), row(d_cell, i - step), row(d_gates, i));
      }
      add_product(batch, row(d_gates, step), transposed, row(d_states, step));
      d_cell.accumulate(g.narrow(0, cells + step, batch));
    }
    from_input.add(d_gates);
    hidden.add(d_states.narrow(0, 0, batch));
    cell.add(d_cell);
    if (recurrent) recurrent.add(matmul(states.narrow(0, 0, rows).transpose(), d_gates));
  };
  return Variable::result(
      states, {from_input.node(), first.hidden.node(), first.cell.node(), recurrent.node()}, backward);
}

}  // namespace

LstmOutput lstm(const Variable& inputs, const LstmState& first, const LstmWeights& weights) {
  const int steps = inputs.size(0), batch = inputs.size(1), features = inputs.size(2);
  const int units = weights.recurrent.size(0), rows = steps * batch;
  const Shape state{batch, units};
  if (inputs.shape().rank() != 3 || first.hidden.shape() != state || first.cell.shape() != state ||
      weights.input.shape() != Shape{features, 4 * units} ||
      weights.recurrent.shape() != Shape{units, 4 * units} || weights.bias.shape() != Shape{4 * units}) {
    fail("lstm: inputs ", inputs.shape(), ", state ", first.hidden.shape(), " and ", first.cell.shape(),
         " do not match weights ", weights.input.shape(), ", ", weights.recurrent.shape(), " and ",
         weights.bias.shape());
  }
  const Variable from_input = matmul(reshape(inputs, {rows, features}), weights.input) + weights.bias;
  const Variable states = recur(from_input, first, weights.recurrent);
  return {reshape(narrow(states, 0, batch, rows), {steps, batch, units}),
          {narrow(states, 0, rows, batch), narrow(states, 0, 2 * rows + batch, batch)}};
}

}  // namespace snug
