#include <cmath>
#include <iomanip>
#include <sstream>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/losses.hpp>
#include <snug/autograd/print.hpp>
#include <snug/autograd/selection.hpp>
#include <snug/autograd/softmax.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

using Floats = std::vector<float>;
Floats values(const Variable& x) { return to_vector(x.value()); }
Variable leaf(const Shape& shape, const Floats& numbers) {
  return Variable::trainable(Tensor(shape, numbers));
}

template <class Action>
std::string mistake(const Action& action) {
  return error_of<std::invalid_argument>(action);
}

}  // namespace

TEST_CASE("scalars, powers, selections and losses pass a finite-difference check") {
  Random random(1);
  // No two of these are close, and none is close to a kink.
  const Variable x =
      leaf({2, 2, 3}, {-3.5F, 0.4F, 1.3F, -0.7F, 2.6F, -1.9F, 6.5F, 0.8F, -2.4F, 3.4F, 1.7F, -0.2F});
  const Variable y = random_variable({2, 2, 3}, random, 0.1F),
                 matrices = random_variable({3, 1, 3, 2}, random);
  check_gradients([&] { return (2 - -x) * (x + 1) / 3 + 2 / (x - 9) + 3 * (1 + x); }, {x});
  check_gradients([&] { return sqrt(x + 5) + pow(x, 2) + abs(x) + clamp(x, -1, 2); }, {x});
  check_gradients([&] { return relu6(x) + hard_swish(x) + hard_sigmoid(x); }, {x});
  check_gradients([&] { return where(x > y, x * y, y) + max(x) * min(x); }, {x, y});
  for (int axis = -3; axis < 3; ++axis) {
    check_gradients([&] { return softmax(x, axis) + log_softmax(x, axis) * mean(x, axis); }, {x});
    check_gradients([&] { return pad(max(x, axis) * min(x, axis), axis, 1, 2); }, {x});
  }
  check_gradients([&] { return matmul(x, matrices); }, {x, matrices});
  check_gradients([&] { return linear(x, flatten(y, 0, 1)); }, {x, y});
  check_gradients([&] { return dropout(x, 0.5F, Random(3)); }, {x});
  check_gradients([&] { return mse_loss(x, y) + l1_loss(x, y); }, {x, y});
  check_gradients([&] { return binary_cross_entropy(sigmoid(x), y + 0.5F); }, {x, y});
  check_gradients([&] { return binary_cross_entropy_with_logits(x, y + 0.5F); }, {x, y});
}

TEST_CASE("selections and reshapes give known values, along negative axes too") {
  const Variable x = leaf({2, 3}, {1, 5, 5, 7, -2, 0});
  CHECK(argmax(x) == std::vector{1, 0});
  CHECK(argmax(x, -2) == std::vector{1, 0, 0});
  CHECK(argmax(transpose(x, -1, -2), 0) == std::vector{1, 0});
  CHECK(argmax(Tensor({3}, {1, NAN, 2})) == std::vector{1});
  CHECK(values(min(x, -1)) == Floats{1, -2});
  CHECK(values(mean(x, -2)) == Floats{4, 1.5F, 2.5F});
  CHECK(values(pad(x, -1, 1, 0, 9)) == Floats{9, 1, 5, 5, 9, 7, -2, 0});
  CHECK(values(where(x <= 1, 0, 10 - x)) == Floats{0, 5, 5, 3, 0, 0});
  CHECK(values(linear(leaf({3}, {1, 1, 1}), x, leaf({2}, {1, 2}))) == Floats{12, 7});
  CHECK(unsqueeze(x, -2).shape() == Shape{2, 1, 3});
  CHECK(squeeze(max(x, -1), -1).shape() == Shape{2});

  sum(max(x, 1)).backward();
  CHECK(to_vector(x.gradient()) == Floats{0, 1, 0, 1, 0, 0});
  const Variable tied = leaf({3}, {5, 1, 5});
  max(tied).backward();
  CHECK(to_vector(tied.gradient()) == Floats{0.5F, 0, 0.5F});
}

TEST_CASE("extreme inputs give finite losses and gradients") {
  const Variable certain = leaf({2}, {0, 1}), logits = leaf({2}, {-500, 500}), wrong = leaf({2}, {1, 0});
  CHECK(binary_cross_entropy(certain, wrong).value().item() == 100);
  const Variable loss = binary_cross_entropy_with_logits(logits, wrong);
  loss.backward();
  CHECK(loss.value().item() == 500);
  CHECK(to_vector(logits.gradient()) == Floats{-0.5F, 0.5F});
  CHECK(values(softmax(leaf({3}, {1000, -INFINITY, 1000})))[1] == 0);
  CHECK(values(max(leaf({2}, {-INFINITY, 3}), 0)) == Floats{3});
}

TEST_CASE("dropout keeps the mean") {
  const Variable ones(Tensor::full({10'000}, 1)), dropped = dropout(ones, 0.2F, Random(1));
  CHECK(mean(dropped).value().item() == doctest::Approx(1).epsilon(0.01));
  CHECK(max(dropped).value().item() == 1.25F);
}

TEST_CASE("operations name what is wrong with their arguments") {
  const Variable column = leaf({2, 1}, {0.5F, 2}), row = leaf({2}, {0, 1});
  CHECK_HAS(mistake([&] { mse_loss(column, row); }), "[2, 1] but the target is [2]");
  CHECK_HAS(mistake([&] { binary_cross_entropy(column, column); }), "2 is no probability");
  CHECK_HAS(mistake([&] { softmax(column, -3); }), "no axis -3");
  CHECK_HAS(mistake([&] { matmul(unsqueeze(column, 0), column); }), "[1, 2, 1] and [2, 1]");
  CHECK_HAS(mistake([&] { squeeze(column, 0); }), "not of size one");
  CHECK_HAS(mistake([&] { pad(row, 0, -1, 0); }), "negative");
  CHECK_HAS(mistake([&] { clamp(row, 1, 0); }), "empty");
  CHECK_HAS(mistake([&] { dropout(row, 2, Random(0)); }), "0 to 1");
  CHECK_HAS(mistake([&] { max(narrow(row, 0, 0, 0)); }), "empty");
}

TEST_CASE("a tensor prints in aligned rows, and a large one by its corners") {
  const auto printed = [](const auto& value) {
    std::ostringstream out;
    out << std::setprecision(3) << value;
    return out.str();
  };
  CHECK(printed(Tensor::full({}, 3.14159F)) == "3.14");
  CHECK(printed(leaf({2, 2}, {1, -2.5F, 30, 4})) == "[[   1, -2.5],\n [  30,    4]]");
  CHECK(printed(Tensor({2, 1, 2}, {1, 2, 3, 4}).transpose(0, 2)) == "[[[1, 3]],\n\n [[2, 4]]]");
  CHECK(printed(Tensor::zeros({2000})) == "[0, 0, 0, ..., 0, 0, 0] of shape [2000]");
  CHECK(printed(Tensor::zeros({0, 3})) == "[] of shape [0, 3]");
  CHECK(printed(Tensor()) == "(no tensor)");
}

}  // namespace snug::test
