#include <algorithm>
#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/losses.hpp>
#include <snug/autograd/operation.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

// PyTorch's bounds, which keep the binary cross-entropy and its gradient finite at a probability of 0 or 1.
constexpr float min_log = -100, min_variance = 1e-12F;

float bounded_log(float p) { return std::max(std::log(p), min_log); }

/// Losses do not broadcast: [n, 1] against [n] would quietly compare every pair.
void require_same_shape(const char* loss, const Variable& prediction, const Variable& target) {
  if (prediction.shape() != target.shape())
    fail(loss, ": the prediction is ", prediction.shape(), " but the target is ", target.shape());
}

/// The mean of `loss(x, t)`, whose slopes by x and by t are `by_x(x, t)` and `by_t(x, t)`.
template <class Loss, class ByX, class ByT>
Variable mean_loss(const Variable& x, const Variable& t, Loss loss, ByX by_x, ByT by_t) {
  const auto gradient = [&](auto slope) {
    return [slope, inputs = x.value(), targets = t.value()](const Tensor& g) {
      return g * map(slope, inputs, targets);
    };
  };
  return mean(binary(map(loss, x.value(), t.value()), x, t, gradient(by_x), gradient(by_t)));
}

}  // namespace

Variable mse_loss(const Variable& prediction, const Variable& target) {
  require_same_shape("mse_loss", prediction, target);
  return mean_square(prediction - target);
}

Variable l1_loss(const Variable& prediction, const Variable& target) {
  require_same_shape("l1_loss", prediction, target);
  return mean(abs(prediction - target));
}

Variable binary_cross_entropy(const Variable& probabilities, const Variable& target) {
  require_same_shape("binary_cross_entropy", probabilities, target);
  const auto loss = [](float p, float t) {
    if (p < 0 || p > 1)
      fail("binary_cross_entropy: ", p,
           " is no probability; for logits use binary_cross_entropy_with_logits");
    return -t * bounded_log(p) - (1 - t) * bounded_log(1 - p);
  };
  return mean_loss(
      probabilities, target, loss,
      [](float p, float t) { return (p - t) / std::max(p * (1 - p), min_variance); },
      [](float p, float /*t*/) { return bounded_log(1 - p) - bounded_log(p); });
}

Variable binary_cross_entropy_with_logits(const Variable& logits, const Variable& target) {
  require_same_shape("binary_cross_entropy_with_logits", logits, target);
  return mean_loss(
      logits, target,
      [](float x, float t) { return std::max(x, 0.0F) - x * t + std::log1p(std::exp(-std::abs(x))); },
      [](float x, float t) { return 1 / (1 + std::exp(-x)) - t; }, [](float x, float /*t*/) { return -x; });
}

}  // namespace snug
