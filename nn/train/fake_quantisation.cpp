#include <algorithm>
#include <cmath>

#include <snug/nn/train/fake_quantisation.hpp>

namespace snug {
namespace {

void round_to_step(std::span<float> values, float step) {
  constexpr float whole = 0x1.8p23F;  // floats this large have no fraction, so adding it rounds, also in SIMD
  const float inverse = 1 / step;
  for (float& value : values) value = (value * inverse + whole - whole) * step;
}

Variable straight_through(Tensor value, const Variable& input) {
  return Variable::result(std::move(value), {input.node()},
                          [sink = input.sink()](const Tensor& g) { sink.add(g); });
}

}  // namespace

Variable rounded(const Variable& values, float step) {
  const Tensor result = values.value().clone();
  round_to_step(result.values(), step);
  return straight_through(result, values);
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
  return straight_through(result, weights);
}

}  // namespace snug
