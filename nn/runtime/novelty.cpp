#include <algorithm>
#include <cmath>

#include <snug/nn/runtime/novelty.hpp>

namespace snug {

View feature_view(const Plan& plan, const Graph& simplified) {
  if (feature_layer(simplified) == simplified.outputs()[0]) return plan.output;
  return plan.steps.rbegin()[std::ssize(plan.states)].input;  // the last steps carry the states over
}

float novelty(const NoveltyTest& test, std::span<const float> features) {
  const int width = test.features();
  const auto entry = [&](int row, int i) {
    return test.scales[row] * static_cast<float>(test.table[row * width + i]);
  };
  const auto standardised = [&](int i) {
    return (features[i] - entry(NoveltyTest::mean_row, i)) * entry(NoveltyTest::inverse_deviation_row, i);
  };
  const auto projection = [&](int row) {
    float sum = 0;
    for (int i = 0; i < width; ++i) sum += entry(row, i) * standardised(i);
    return sum;
  };
  float residual = 0;
  for (int i = 0; i < width; ++i) residual += standardised(i) * standardised(i);
  for (int row = NoveltyTest::first_direction_row; row < test.rows(); ++row) {
    const float along = projection(row);
    residual -= along * along;
  }
  // Adding one keeps the logarithm finite where the directions explain everything.
  return std::log(1 + std::max(residual, 0.0F)) + std::max(projection(NoveltyTest::discriminant_row), 0.0F);
}

float contrast(std::span<const std::uint8_t> pixels, int channels) {
  const auto stride = static_cast<std::size_t>(channels);
  const double count = static_cast<double>(pixels.size()) / channels;
  double covariance = 0;
  for (std::size_t channel = 0; channel < stride; ++channel) {
    std::int64_t sum = 0, products = 0, previous = pixels[pixels.size() - stride + channel];
    for (std::size_t i = channel; i < pixels.size(); i += stride) {
      sum += pixels[i];
      products += previous * pixels[i];
      previous = pixels[i];
    }
    const double mean = static_cast<double>(sum) / count;
    covariance += (static_cast<double>(products) / count - mean * mean) / channels;
  }
  return static_cast<float>(std::sqrt(std::max(covariance, 0.0)));
}

}  // namespace snug
