#include <cmath>
#include <numeric>

#include <snug/data/copies/thumbnail.hpp>

namespace snug {
namespace {

using Histogram = std::array<int, 256>;

/// Writes `Thumbnail::quantiles` of them, evenly spaced, and returns the place after the last.
std::uint8_t* write_quantiles(const Histogram& counts, std::uint8_t* to) {
  const int total = std::accumulate(counts.begin(), counts.end(), 0);
  for (int quantile = 0, value = 0, passed = counts[0]; quantile < Thumbnail::quantiles; ++quantile) {
    while (2 * Thumbnail::quantiles * passed < (2 * quantile + 1) * total) passed += counts[++value];
    *to++ = static_cast<std::uint8_t>(value);
  }
  return to;
}

/// A border is black or white, reaches all four corners, and leaves most of the picture.
float radius_within_border(const Thumbnail& thumbnail) {
  constexpr int side = Thumbnail::side, last = side - 1;
  constexpr float tolerance = 5, min_radius = 0.55F, full_radius = 0.92F;
  const GreySquare<side>& grey = thumbnail.grey;
  const float fill = grey.at(0, 0) < 128 ? 0 : 255;
  const auto is_fill = [&](int y, int x) { return std::abs(grey.at(y, x) - fill) < tolerance; };
  if (!is_fill(0, 0) || !is_fill(0, last) || !is_fill(last, 0) || !is_fill(last, last)) return 1;
  // The border's nearest point, found along each row from both ends.
  const auto [half_width, half_height] = thumbnail.circle();
  float radius = 1;
  for (int y = 0; y < side; ++y) {
    for (const int direction : {1, -1}) {
      int x = direction > 0 ? 0 : last;
      for (int steps = 1; steps < side / 2 && is_fill(y, x); ++steps) x += direction;
      radius =
          std::min(radius, std::hypot(grey.coordinate(x) / half_width, grey.coordinate(y) / half_height));
    }
  }
  return radius < min_radius || radius > full_radius ? 1 : radius;
}

}  // namespace

Thumbnail::Thumbnail(const Picture& picture)
    : enlarged(picture.shape.pixels() < side * side),
      aspect(static_cast<float>(picture.shape.width) / static_cast<float>(picture.shape.height)) {
  const Picture small = fit_picture(picture, {{side, side, 3}, {Frame::squash}});
  const std::uint8_t* rgb = small.pixels.data();
  int total = 1;
  for (std::uint8_t& pixel : grey.pixels) {
    total += pixel = static_cast<std::uint8_t>((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2] + 128) >> 8);
    rgb += 3;
  }

  radius = radius_within_border(*this);

  // Each figure is a ratio, which brightening leaves alone. Turning brings in new corners and shifting brings
  // in black, so neither counts.
  constexpr int black = 12;
  const float per_mean = static_cast<float>(side * side) / static_cast<float>(total);
  Histogram reds{}, blues{}, brightness{}, contrast{};
  const auto count = [](Histogram& histogram, float value) {
    ++histogram[std::min(static_cast<int>(value), 255)];
  };
  for (int y = 1; y < side - 1; ++y) {
    for (int x = 1; x < side - 1; ++x) {
      rgb = &small.pixels[3 * static_cast<std::size_t>(y * side + x)];
      const int sum = rgb[0] + rgb[1] + rgb[2];
      const float across = grey.coordinate(x), down = grey.coordinate(y);
      if (sum < black || across * across + down * down > radius * radius) continue;
      const float dx = grey.at(y, x + 1) - grey.at(y, x - 1), dy = grey.at(y + 1, x) - grey.at(y - 1, x);
      const float per_sum = 255 / static_cast<float>(sum);
      count(reds, per_sum * static_cast<float>(rgb[0]));
      count(blues, per_sum * static_cast<float>(rgb[2]));
      count(brightness, 64 * per_mean * grey.at(y, x));
      count(contrast, 96 * per_mean * std::sqrt(dx * dx + dy * dy));
    }
  }
  for (std::uint8_t* to = palette.data();
       const Histogram* histogram : {&reds, &blues, &brightness, &contrast})
    to = write_quantiles(*histogram, to);
}

Pyramid::Pyramid(const Thumbnail& thumbnail)
    : fine(&thumbnail), medium(thumbnail.grey.halved()), coarse(medium.halved()) {
  const auto [half_width, half_height] = thumbnail.circle();
  std::array<float, std::size_t{ring_points} * rings> x, y;  // [point][ring]
  for (int point = 0; point < ring_points; ++point) {
    const std::complex<float> outermost = 0.9F * ring_point(point);
    for (int ring = 0; ring < rings; ++ring) {
      x[point * rings + ring] = half_width * outermost.real() * static_cast<float>(ring + 1) / rings;
      y[point * rings + ring] = half_height * outermost.imag() * static_cast<float>(ring + 1) / rings;
    }
  }
  const auto values = medium.sample(x, y);
  for (int point = 0; point < ring_points; ++point) {
    for (int k = 0; k < harmonics; ++k) {
      const std::complex<float> wave = ring_point(-k * point);
      for (int ring = 0; ring < rings; ++ring) spectrum[ring][k] += values[point * rings + ring] * wave;
    }
  }
  std::complex<float> mean = 0;
  for (const auto& ring : spectrum) mean += ring[0] / float{rings};
  float energy = 1;  // which keeps a blank picture finite
  for (auto& ring : spectrum) {
    ring[0] -= mean;
    for (const std::complex<float> harmonic : ring) energy += std::norm(harmonic);
  }
  for (auto& ring : spectrum) {
    for (std::complex<float>& harmonic : ring) harmonic /= std::sqrt(energy);
  }
}

std::vector<float> Pyramid::invariants() const {
  const auto size = [](std::complex<float> z) { return std::sqrt(std::norm(z)); };
  std::vector<float> figures;
  figures.reserve(std::size_t{2} * rings * harmonics);
  for (int ring = 0; ring < rings; ++ring) {
    figures.push_back(spectrum[ring][0].real());
    for (int k = 1; k < harmonics; ++k) {
      // A harmonic's size, and how far it is from the same one on the next ring.
      figures.push_back(size(spectrum[ring][k]));
      if (ring + 1 < rings) figures.push_back(size(spectrum[ring][k] - spectrum[ring + 1][k]));
    }
  }
  return figures;
}

}  // namespace snug
