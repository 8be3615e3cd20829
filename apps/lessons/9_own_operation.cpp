// An operation of one's own: docs/lessons/9-own-operation.md
#include <snug/apps/lessons/lesson.hpp>
#include <snug/autograd/arithmetic.hpp>

using namespace snug;

/// log(1 + e^x), in a form that cannot overflow. Its derivative is 1 / (1 + e^-x).
Variable softplus(const Variable& x) {
  const Tensor y =
      map([](float v) { return std::max(v, 0.0F) + std::log1p(std::exp(-std::abs(v))); }, x.value());
  return Variable::result(y, {x.node()}, [input = x.value(), sink = x.sink()](const Tensor& g) {
    sink.add(map([](float v, float from_above) { return from_above / (1 + std::exp(-v)); }, input, g));
  });
}

int main() {
  const Variable x = Variable::trainable(Tensor({5}, {-100, -1, 0, 0.5F, 2}));
  const auto loss = [&] { return mean_square(softplus(x)); };
  loss().backward();

  // The slope over a small step either way, which needs no calculus.
  constexpr float step = 1e-2F;
  const Tensor measured = Tensor::uninitialised(x.shape());
  for (int i = 0; float& value : x.value().values()) {
    const auto loss_at = [&](float other) {
      const float kept = std::exchange(value, other), result = loss().value().item();
      value = kept;
      return result;
    };
    measured.at({i}) = (loss_at(value + step) - loss_at(value - step)) / (2 * step);
    std::cout << "at " << value << ": backward gives " << x.gradient().at({i}) << ", differences "
              << measured.at({i}) << '\n';
    ++i;
  }
  claim(nearly_equal(x.gradient(), measured, 1e-3F),
        "The new operation's gradient is right, also through another one.");
}
