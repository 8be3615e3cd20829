#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include <snug/data/camera_effects.hpp>

namespace snug {
namespace {

constexpr float max_value = 255;
constexpr int noise_table_size = 1 << 16;

/// One pixel's channels, padded to a SIMD vector.
using Pixel [[gnu::vector_size(16)]] = float;
constexpr int max_channels = sizeof(Pixel) / sizeof(float);

/// The picture with one more row and column, so that every pixel has a neighbour below and to its right.
std::vector<Pixel> padded_pixels(const std::uint8_t* image, const MapShape& shape) {
  const Index stride = shape.width + 1;
  std::vector<Pixel> pixels((shape.height + 1) * stride);
  for (Index y = 0; y < shape.height; ++y) {
    for (Index x = 0; x < shape.width; ++x, image += shape.channels) {
      const int green = shape.channels / 2,
                blue = shape.channels - 1;  // a grey picture's are its one channel
      pixels[y * stride + x] = Pixel{static_cast<float>(image[0]), static_cast<float>(image[green]),
                                     static_cast<float>(image[blue]), 0};
    }
  }
  return pixels;
}

void resample(const std::uint8_t* image, const MapShape& shape, const Viewpoint& view, float turn,
              float* to) {
  const std::vector<Pixel> pixels = padded_pixels(image, shape);
  const int stride = shape.width + 1;
  const auto last_row = static_cast<float>(shape.height - 1),
             last_column = static_cast<float>(shape.width - 1);
  const float cosine = std::cos(turn), sine = std::sin(turn),
              column_step = view.mirrored ? -view.column_step : view.column_step;
  std::vector<int> corners(shape.width);  // the pixel above and left of each sample
  std::vector<float> downs(shape.width), acrosses(shape.width),
      row(Index{shape.width} * shape.channels + max_channels);
  for (int y = 0; y < shape.height; ++y) {
    const float v = (static_cast<float>(y) - last_row / 2) * view.row_step;
    for (int x = 0; x < shape.width; ++x) {
      const float u = (static_cast<float>(x) - last_column / 2) * column_step;
      const float source_row =
          std::min(std::max(sine * u + cosine * v + last_row / 2 + view.down, 0.0F), last_row);
      const float source_column =
          std::min(std::max(cosine * u - sine * v + last_column / 2 + view.across, 0.0F), last_column);
      const auto top = static_cast<int>(source_row), left = static_cast<int>(source_column);
      corners[x] = top * stride + left;
      downs[x] = source_row - static_cast<float>(top);
      acrosses[x] = source_column - static_cast<float>(left);
    }
    for (Index x = 0; x < shape.width; ++x) {
      const Pixel *above = &pixels[corners[x]], *below = above + stride;
      const Pixel upper = above[0] + (above[1] - above[0]) * acrosses[x],
                  lower = below[0] + (below[1] - below[0]) * acrosses[x];
      const Pixel value = upper + (lower - upper) * downs[x];
      std::memcpy(&row[x * shape.channels], &value, sizeof value);  // the next pixel overwrites the padding
    }
    to = std::copy_n(row.begin(), shape.width * shape.channels, to);
  }
}

/// Mixes each value with the two that lie `step` before and after it.
void smooth(std::span<float> values, std::size_t step, float weight) {
  const std::vector<float> sharp(values.begin(), values.end());
  for (std::size_t i = step; i + step < values.size(); ++i)
    values[i] += weight * (sharp[i - step] + sharp[i + step] - 2 * sharp[i]);
}

/// Normally distributed numbers. Each row of a picture takes a stretch from a random place.
const std::vector<float>& noise_table() {
  static const std::vector<float> table = [] {
    std::vector<float> values(noise_table_size);
    std::ranges::generate(values, [random = Random(0)]() mutable { return random.normal(); });
    return values;
  }();
  return table;
}

/// value = gain * (mean + contrast * (value - mean)) + noise, clipped as a sensor clips it.
void expose(std::span<float> values, const MapShape& shape, const CameraEffects& effects, Random random) {
  const int row_values = shape.width * shape.channels;
  const float mean = std::reduce(values.begin(), values.end()) / static_cast<float>(values.size());
  const float contrast = std::exp(effects.contrast), offset = mean * (1 - contrast);
  const std::array by_channel{std::exp(effects.exposure + effects.red), std::exp(effects.exposure),
                              std::exp(effects.exposure + effects.blue)};
  std::vector<float> gains(row_values);
  for (int i = 0; i < row_values; ++i) gains[i] = by_channel[shape.channels == 1 ? 1 : i % shape.channels];
  for (float* row = values.data(); row < values.data() + values.size(); row += row_values) {
    const float* noise = &noise_table()[random.below(noise_table_size - row_values)];
    for (int i = 0; i < row_values; ++i)
      row[i] = std::min(std::max(gains[i] * (contrast * row[i] + offset) + effects.noise * noise[i], 0.0F),
                        max_value);
  }
}

}  // namespace

CameraEffects CameraEffects::usual() {
  return {.exposure = 0.45F,
          .red = 0.18F,
          .blue = 0.18F,
          .contrast = 0.25F,
          .blur = 0.3F,
          .noise = 8,
          .turn = 0.17F};
}

CameraEffects CameraEffects::drawn(Random random) const {
  constexpr float share_relit = 0.6F, share_degraded = 0.2F, share_turned = 0.5F;
  const auto either_way = [&](float limit) { return limit * (2 * random.uniform() - 1); };
  CameraEffects effects;
  if (random.chance(share_relit))
    effects = {.exposure = either_way(exposure),
               .red = either_way(red),
               .blue = either_way(blue),
               .contrast = either_way(contrast)};
  if (random.chance(share_degraded)) effects.blur = blur * random.uniform();
  if (random.chance(share_degraded)) effects.noise = noise * random.uniform();
  if (random.chance(share_turned)) effects.turn = either_way(turn);
  return effects;
}

void photograph(const std::uint8_t* image, const MapShape& shape, const Viewpoint& view,
                const CameraEffects& effects, Random random, float* to) {
  resample(image, shape, view, effects.turn, to);
  const std::span values(to, shape.count());
  if (effects.blur > 0) {
    const std::size_t row_values = Index{shape.width} * shape.channels;
    for (std::size_t first = 0; first < values.size(); first += row_values)
      smooth(values.subspan(first, row_values), shape.channels, effects.blur);
    smooth(values, row_values, effects.blur);
  }
  expose(values, shape, effects, random);
}

}  // namespace snug
