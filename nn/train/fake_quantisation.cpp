#include <algorithm>
#include <cmath>
#include <numbers>

#include <snug/nn/train/fake_quantisation.hpp>
#include <snug/tensor/elementwise.hpp>

namespace snug {
namespace {

void round_to_step(std::span<float> values, float step) {
  constexpr float whole = 0x1.8p23F;  // floats this large have no fraction, so adding it rounds, also in SIMD
  const float inverse = 1 / step;
  for (float& value : values) value = (value * inverse + whole - whole) * step;
}

}  // namespace

Variable rounded_activations(const Variable& values, float range) {
  // The activation's input is rounded too, which about doubles the variance of the error.
  const float step = std::numbers::sqrt2_v<float> * range / 255;
  const Tensor result = values.value().clone();
  round_to_step(result.values(), step);
  // The gradient of penalty * (excess / range)^2.
  constexpr float penalty = 1e-3F;
  const float slope = 2 * penalty / (range * range);
  return Variable::result(result, {values.node()}, [=, sink = values.sink()](const Tensor& gradient) {
    const Tensor total = gradient.clone();
    for_each_element([=](float& own, float value) { own += slope * std::max(value - range, 0.0F); }, total,
                     result);
    sink.add(total);
  });
}

Variable rounded_weights(const Variable& weights) {
  constexpr float steps = 127, min_magnitude = 1e-20F;
  const Tensor result = weights.value().clone();
  const Index row_size = result.count() / result.size(0);
  for (Index first = 0; first < result.count(); first += row_size) {
    const std::span row(result.data() + first, row_size);
    float largest = min_magnitude;
    for (const float weight : row) largest = std::max(largest, std::abs(weight));
    round_to_step(row, largest / steps);
  }
  return Variable::result(result, {weights.node()},
                          [sink = weights.sink()](const Tensor& gradient) { sink.add(gradient); });
}

}  // namespace snug
