#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/recurrent.hpp>
#include <snug/autograd/softmax.hpp>

#include "support.hpp"

namespace snug::test {

TEST_CASE("every operation on variables passes a finite-difference check") {
  Random random(1);
  const Variable a = random_variable({3, 4}, random), row = random_variable({4}, random),
                 b = random_variable({4, 5}, random);
  const Variable positive = Variable::trainable(Tensor({3, 1}, {0.7F, 1.5F, 2}));
  const Variable off_zero = Variable::trainable(Tensor({4}, {-1, -0.2F, 0.3F, 2}));
  const std::vector<int> labels{3, 0, 1};
  check_gradients([&] { return a + row; }, {a, row});
  check_gradients([&] { return row - a; }, {a, row});
  check_gradients([&] { return a * row * a; }, {a, row});
  check_gradients([&] { return row / positive * 2; }, {row, positive});
  check_gradients([&] { return exp(a) + log(positive); }, {a, positive});
  for (const auto kind : {Activation::relu, Activation::sigmoid, Activation::tanh, Activation::swish}) {
    check_gradients([&] { return activate(off_zero, kind); }, {off_zero});
  }
  check_gradients([&] { return sum(a, 0) * mean(a) + sum(a, 1) * sum(row) + mean_square(transpose(a)); },
                  {a, row});
  check_gradients([&] { return matmul(a, b); }, {a, b});
  check_gradients([&] { return reshape(transpose(a), {2, 6}); }, {a});
  check_gradients([&] { return narrow(a, 1, 1, 2) * narrow(a, 1, 2, 2); }, {a});
  check_gradients([&] { return concatenate({a, positive, a}, 1); }, {a, positive});
  check_gradients([&] { return take(b, {3, 0, 3}); }, {b});
  check_gradients([&] { return log_softmax(a); }, {a});
  check_gradients([&] { return cross_entropy(a, labels, 0.1F) * 3; }, {a});
}

TEST_CASE("the fused LSTM agrees with one composed of plain operations, and with finite differences") {
  on_every_isa([] {
    for (const int units : {1, 4, 7, 16, 19}) {
      CAPTURE(units);
      Random random(units);
      const int steps = 3, batch = 1 + units % 3;
      const Variable x = random_variable({steps, batch, 2}, random);
      const LstmState first{random_variable({batch, units}, random), random_variable({batch, units}, random)};
      const LstmWeights w{random_variable({2, 4 * units}, random),
                          random_variable({units, 4 * units}, random, 0.5F),
                          random_variable({4 * units}, random)};
      const std::vector<Variable> inputs{x, first.hidden, first.cell, w.input, w.recurrent, w.bias};
      const auto fused = [&] {
        const LstmOutput out = lstm(x, first, w);
        return concatenate({reshape(out.hidden, {steps * batch, units}), out.last.hidden, out.last.cell}, 0);
      };
      const auto composed = [&] {
        const Variable one(Tensor::full({}, 1));
        const auto logistic = [&](const Variable& v) { return one / (one + exp(v * -1)); };
        const auto squash = [&](const Variable& v) { return logistic(v * 2) * 2 - one; };
        auto [h, c] = first;
        std::vector<Variable> rows;
        for (int step = 0; step < steps; ++step) {
          const Variable sums =
              matmul(reshape(narrow(x, 0, step, 1), {batch, 2}), w.input) + matmul(h, w.recurrent) + w.bias;
          const auto gate = [&](int i) { return narrow(sums, 1, i * units, units); };
          c = logistic(gate(1)) * c + logistic(gate(0)) * squash(gate(2));
          rows.push_back(h = logistic(gate(3)) * squash(c));
        }
        rows.insert(rows.end(), {h, c});
        return concatenate(rows, 0);
      };
      const auto gradients = [&](const Variable& output) {
        for (const Variable& input : inputs) input.clear_gradient();
        sum(output * Variable(Tensor::uniform(output.shape(), 1, Random(5)))).backward();
        std::vector<Tensor> all{output.value()};
        for (const Variable& input : inputs) all.push_back(input.gradient());
        return all;
      };
      const std::vector<Tensor> actual = gradients(fused()), expected = gradients(composed());
      for (std::size_t i = 0; i < actual.size(); ++i) CHECK(relative_error(actual[i], expected[i]) < 1e-4);
      if (units <= 4) check_gradients(fused, inputs);
    }
  });
}

TEST_CASE("gradients add up over passes, and never change a tensor that another holds") {
  const Variable a = Variable::trainable(Tensor({2}, {1, 2})), b = Variable::trainable(Tensor({2}, {3, 4}));
  sum((a + b) * Variable(Tensor({2}, {1, 1}))).backward();  // both now hold the same tensor
  sum(a * a).backward();
  CHECK(to_vector(a.gradient()) == std::vector<float>{3, 5});
  CHECK(to_vector(b.gradient()) == std::vector<float>{1, 1});
}

TEST_CASE("nothing is recorded without gradients, and a graph runs only once") {
  const Variable x = Variable::trainable(Tensor::full({}, 2));
  {
    const NoGradient no_gradient;
    CHECK_HAS(error_of<std::invalid_argument>([&] { (x * x).backward(); }), "NoGradient");
  }
  const Variable y = x * x;
  y.backward();
  CHECK(x.gradient().item() == 4);
  CHECK_HAS(error_of<std::invalid_argument>([&] { y.backward(); }), "once");
}

TEST_CASE("a chain of 100,000 nodes runs and is freed without recursion") {
  const Variable x = Variable::trainable(Tensor::full({}, 1));
  const auto chain = [&] {
    Variable y = x;
    for (int i = 0; i < 100'000; ++i) y = y + x;
    return y;
  };
  CHECK(chain().value().item() == 100'001);
  chain().backward();
  CHECK(x.gradient().item() == 100'001);
}

#if !defined(__SANITIZE_ADDRESS__)
TEST_CASE("the backward pass releases buffers as it goes") {
  constexpr std::size_t one = std::size_t{4} << 16;
  const Variable x = Variable::trainable(Tensor::zeros({1 << 16}));
  const std::size_t before = pool_usage().in_use;
  std::size_t at_the_end = 0;
  Variable y =
      Variable::result(x.value(), {x.node()}, [&](const Tensor&) { at_the_end = pool_usage().in_use; });
  for (int i = 0; i < 20; ++i) y = tanh(y);
  y = sum(y);
  CHECK(pool_usage().in_use - before == 19 * one);
  y.backward();
  CHECK(at_the_end - before == one);
}
#endif

}  // namespace snug::test
