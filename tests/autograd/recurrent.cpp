// The fused cells and the decoder, against the same things composed from plain operations.
#include <algorithm>
#include <cmath>

#include <snug/apps/lessons/composed_cells.hpp>
#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/decoder.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/recurrent.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/tensor/threads.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

using Function = std::function<Variable()>;

/// The value, and then the gradients of a random weighting of it.
std::vector<Tensor> differentiate(const Function& function, const std::vector<Variable>& inputs) {
  const Variable y = function();
  sum(y * Variable(Tensor::uniform(y.shape(), 1, Random(9)))).backward();
  std::vector<Tensor> results{y.value()};
  for (const Variable& input : inputs) {
    results.push_back(input.gradient() ? input.gradient() : Tensor::zeros(input.shape()));
    input.clear_gradient();
  }
  return results;
}

/// In each precision, without a gradient too, and to the bit on another number of threads. Rounding to
/// bfloat16 can flip a ReLU, so there only `smooth` functions have their gradients compared.
void check_same(const std::function<Variable(Precision)>& fused, const Function& composed,
                const std::vector<Variable>& inputs, bool smooth = true) {
  const std::vector<Tensor> expected = differentiate(composed, inputs);
  for (const Precision precision : {Precision::fp32, Precision::bf16}) {
    if (precision == Precision::bf16 && !supports_bf16()) continue;
    const auto on_threads = [&](int count) {
      set_threads(count);
      return differentiate([&] { return fused(precision); }, inputs);
    };
    const std::vector<Tensor> actual = on_threads(1), again = on_threads(3);
    set_threads(0);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      CAPTURE(i);
      if (precision == Precision::fp32 || smooth)
        CHECK(relative_error(actual[i], expected[i], 0.1) < (precision == Precision::fp32 ? 1e-4 : 0.03));
      CHECK(relative_error(actual[i], again[i]) == 0);
    }
    const NoGradient no_gradient;
    CHECK(relative_error(fused(precision).value(), actual[0]) == 0);
    CHECK(relative_error(actual[0], expected[0]) < 0.02);
  }
}

struct Sequence {
  explicit Sequence(int trial) : random(trial) {
    const bool large = trial == 5 && !emulated();
    steps = random.between(1, 5), batch = large ? 40 : random.between(1, 9),
    units = large ? 192 : random.between(1, 70);
    x = input({steps, batch, random.between(1, 20)}, 1);
    if (trial % 2 == 1) mask = Tensor::uniform({batch, units}, 1.5F, random.fork("mask"));
  }
  Variable input(const Shape& shape, float bound) {
    return inputs.emplace_back(random_variable(shape, random, bound));
  }
  Variable weights(int rows, int columns) {
    return input({rows, columns}, 1 / std::sqrt(static_cast<float>(units)));
  }

  Random random;
  int steps, batch, units;
  Variable x;
  Tensor mask;
  std::vector<Variable> inputs;
};

}  // namespace

TEST_CASE("fused and composed highway cells agree in values and gradients") {
  on_every_isa([] {
    for (int trial = 0; trial < cases(20); ++trial) {
      CAPTURE(trial);
      Sequence s(trial);
      HighwayCell cell{{HighwayNode{}}};
      for (const int nodes = s.random.between(1, 7); cell.size() < nodes;)
        cell.nodes.push_back(
            {static_cast<Activation>(s.random.below(s.batch == 40 ? 1 : 4)), s.random.below(cell.size())});
      cell.outputs = trial % 3 == 0 ? std::vector{cell.size() / 2} : cell.loose_ends();
      const Variable first = s.input({s.batch, s.units}, 1);
      HighwayWeights w{{s.weights(s.units, s.x.size(2)), s.weights(s.units, s.x.size(2))}};
      for (int node = 0; node < cell.size(); ++node)
        w.nodes.push_back({s.weights(s.units, s.units), s.weights(s.units, s.units)});
      check_same(
          [&](Precision p) {
            return reshape(highway(s.x, first, cell, w, {p, s.mask}), {s.steps * s.batch, s.units});
          },
          [&] { return composed_highway(s.x, first, cell, w, s.mask); }, s.inputs,
          std::ranges::count(cell.nodes, Activation::relu, &HighwayNode::activation) == 0);
    }
  });
}

TEST_CASE("fused and composed LSTMs agree with a mask, and on transposed weights") {
  on_every_isa([] {
    for (int trial = 0; trial < cases(20); ++trial) {
      CAPTURE(trial);
      Sequence s(trial);
      const LstmState first{s.input({s.batch, s.units}, 1), s.input({s.batch, s.units}, 1)};
      const Variable input = s.weights(4 * s.units, s.x.size(2)), recurrent = s.weights(4 * s.units, s.units);
      const Variable bias = s.input({4 * s.units}, 1);
      const auto w = [&] { return LstmWeights{transpose(input), transpose(recurrent), bias}; };
      const auto fused = [&](Precision precision) {
        const LstmOutput out = lstm(s.x, first, w(), {precision, s.mask});
        return concatenate({reshape(out.hidden, {s.steps * s.batch, s.units}), out.last.cell}, 0);
      };
      check_same(
          fused, [&] { return composed_lstm(s.x, first, w(), s.mask); }, s.inputs);
    }
  });
}

TEST_CASE(
    "the decoder's loss is the cross-entropy of its logits, over several chunks and without the padding") {
  on_every_isa([] {
    for (const int rows : {3, emulated() ? 300 : 700}) {
      Random random(rows);
      const int words = emulated() ? 21 : 1100;
      const Variable x = random_variable({rows, 9}, random), table = random_variable({words, 9}, random),
                     bias = random_variable({words}, random);
      std::vector<int> targets, kept, labels;
      for (int row = 0; row < rows; ++row) {
        if (targets.emplace_back(row % 7 == 1 ? no_target : random.below(words)) == no_target) continue;
        kept.push_back(row);
        labels.push_back(targets.back());
      }
      const auto scale = static_cast<float>(rows);  // or the gradients would be under the test's floor
      check_same(
          [&](Precision p) { return decoder_loss(x, table, bias, targets, p) * scale; },
          [&] { return cross_entropy(matmul(take(x, kept), transpose(table)) + bias, labels) * scale; },
          {x, table, bias});
    }
  });
}

#if !defined(__SANITIZE_ADDRESS__)
TEST_CASE("the decoder never holds its logits whole" * doctest::skip(emulated())) {
  Random random(1);
  const Variable x = random_variable({4000, 4}, random), table = random_variable({5000, 4}, random),
                 bias = random_variable({5000}, random);
  const std::size_t before = pool_usage().in_use;
  reset_pool_peak();
  decoder_loss(x, table, bias, std::vector<int>(4000)).backward();
  CHECK(pool_usage().peak - before < sizeof(float) * 4000 * 5000 / 8);
}
#endif

}  // namespace snug::test
