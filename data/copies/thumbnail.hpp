// What is kept of each photo to find its copies: a small grey picture, and figures that edits hardly change.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstring>
#include <numbers>

#include <snug/data/picture.hpp>

namespace snug {

/// A square grey picture. Its coordinates run from -1 to 1 along both sides, so that all sizes share them.
template <int Side>
struct GreySquare {
  std::array<std::uint8_t, Side * Side> pixels{};

  static constexpr float coordinate(int index) { return (2 * static_cast<float>(index) + 1) / Side - 1; }
  float at(int row, int column) const { return pixels[row * Side + column]; }

  /// Bilinear interpolation at the points (x, y). Beyond the outermost pixels' centres, their values go on.
  /// Only the middle loop cannot use vectors, so it does nothing but fetch.
  template <std::size_t Count>
  std::array<float, Count> sample(std::array<float, Count> x, std::array<float, Count> y) const {
    constexpr int one = 256;  // positions are in fixed point
    const auto position = [](float coordinate) {
      const int at = static_cast<int>(coordinate * (one * Side / 2.0F) + one * (Side - 1) / 2.0F);
      return std::min(std::max(at, 0), one * (Side - 1) - 1);
    };
    std::array<int, Count> corners;
    for (std::size_t i = 0; i < Count; ++i) {
      const unsigned across = position(x[i]), down = position(y[i]);
      corners[i] = static_cast<int>(down / one * Side + across / one);
      x[i] = static_cast<float>(static_cast<int>(across % one)) / one;
      y[i] = static_cast<float>(static_cast<int>(down % one)) / one;
    }
    std::array<std::uint8_t, 2 * Count> upper, lower;  // each a pixel and the one to its right
    for (std::size_t i = 0; i < Count; ++i) {
      std::memcpy(&upper[2 * i], &pixels[corners[i]], 2);
      std::memcpy(&lower[2 * i], &pixels[corners[i] + Side], 2);
    }
    const auto between = [](float from, float to, float share) { return from + share * (to - from); };
    for (std::size_t i = 0; i < Count; ++i)
      x[i] = between(between(upper[2 * i], upper[2 * i + 1], x[i]),
                     between(lower[2 * i], lower[2 * i + 1], x[i]), y[i]);
    return x;
  }

  GreySquare<Side / 2> halved() const {
    GreySquare<Side / 2> half;
    for (int y = 0; y < Side; y += 2) {
      const std::uint8_t *upper = &pixels[y * Side], *lower = upper + Side;
      for (int x = 0; x < Side; x += 2)
        half.pixels[y / 2 * (Side / 2) + x / 2] =
            static_cast<std::uint8_t>((upper[x] + upper[x + 1] + lower[x] + lower[x + 1] + 2) / 4);
    }
    return half;
  }
};

struct Thumbnail {
  static constexpr int side = 32, quantiles = 16;

  Thumbnail() = default;
  explicit Thumbnail(const Picture& picture);

  /// The half-axes of the circle of `radius` in the coordinates of `grey`.
  std::array<float, 2> circle() const {
    return {radius * std::min(1.0F, 1 / aspect), radius * std::min(1.0F, aspect)};
  }

  GreySquare<side> grey;  // the whole frame, squashed
  bool enlarged = false;  // the picture had fewer pixels than `grey`
  float aspect = 1;       // the picture's width over its height
  /// Of the largest centred circle that holds no border, in halves of the shorter side. It is below 1 where
  /// the picture was turned or padded onto a larger canvas.
  float radius = 1;
  /// Quantiles of two hues, of brightness and of contrast. Shifts and crops change them little.
  std::array<std::uint8_t, 4 * quantiles> palette{};
};

/// A thumbnail at three sizes, for aligning from coarse to fine, and its Fourier series around its centre.
struct Pyramid {
  static constexpr int rings = 6, harmonics = 8;

  Pyramid() = default;
  explicit Pyramid(const Thumbnail& thumbnail);

  /// Figures from `spectrum` that stay as they are when the picture is turned, mirrored or brightened.
  std::vector<float> invariants() const;

  const Thumbnail* fine = nullptr;
  GreySquare<16> medium;
  GreySquare<8> coarse;
  /// [ring][harmonic], for unit contrast. Turning the picture by t multiplies harmonic k by exp(-ikt), and
  /// mirroring conjugates it.
  std::array<std::array<std::complex<float>, harmonics>, rings> spectrum{};
};

constexpr int ring_points = 32;
/// exp(2 pi i step / ring_points).
inline std::complex<float> ring_point(int step) {
  static const auto points = [] {
    std::array<std::complex<float>, ring_points> all;
    for (int i = 0; i < ring_points; ++i)
      all[i] = std::polar(1.0F, 2 * std::numbers::pi_v<float> * static_cast<float>(i) / ring_points);
    return all;
  }();
  return points[static_cast<unsigned>(step) % ring_points];
}

}  // namespace snug
