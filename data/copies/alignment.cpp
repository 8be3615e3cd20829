#include <cmath>
#include <numeric>

#include <snug/data/copies/alignment.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

/// (x, y) to (xx x + xy y + x0, yx x + yy y + y0), from the first picture's coordinates to the second's.
struct Affine {
  float xx = 1, xy = 0, x0 = 0, yx = 0, yy = 1, y0 = 0;

  /// This map after `first`.
  Affine after(const Affine& first) const {
    return {xx * first.xx + xy * first.yx, xx * first.xy + xy * first.yy, xx * first.x0 + xy * first.y0 + x0,
            yx * first.xx + yy * first.yx, yx * first.xy + yy * first.yy, yx * first.x0 + yy * first.y0 + y0};
  }
};

template <std::size_t Count>
float dot(const std::array<float, Count>& a, const std::array<float, Count>& b) {
  static_assert(Count % 8 == 0);
  using Four = float __attribute__((vector_size(16)));  // compilers may not reorder a plain sum of floats
  const auto four = [](const float* at) { return Four{at[0], at[1], at[2], at[3]}; };
  Four even{}, odd{};
  for (std::size_t i = 0; i < Count; i += 8) {
    even += four(&a[i]) * four(&b[i]);
    odd += four(&a[i + 4]) * four(&b[i + 4]);
  }
  even += odd;
  return (even[0] + even[1]) + (even[2] + even[3]);
}

/// Each pixel's coordinates, and 1 where it lies in the round middle of the picture.
template <int Side>
struct Grid {
  constexpr Grid() {
    for (int i = 0; i < Side * Side; ++i) {
      x[i] = GreySquare<Side>::coordinate(i % Side);
      y[i] = GreySquare<Side>::coordinate(i / Side);
      middle[i] = x[i] * x[i] + y[i] * y[i] <= 1 ? 1 : 0;
    }
  }
  std::array<float, Side * Side> x{}, y{}, middle{};
};
template <int Side>
constexpr Grid<Side> grid;

/// Two pictures, the second warped onto the first, each less its mean. Only the round middle of each counts,
/// since a turned copy has other corners; elsewhere both are zero.
template <int Side>
struct Overlay {
  using Values = std::array<float, Side * Side>;

  Overlay(const GreySquare<Side>& a, const GreySquare<Side>& b, const Affine& warp) {
    Values u, v;
    for (int i = 0; i < Side * Side; ++i) {
      u[i] = warp.xx * grid<Side>.x[i] + warp.xy * grid<Side>.y[i] + warp.x0;
      v[i] = warp.yx * grid<Side>.x[i] + warp.yy * grid<Side>.y[i] + warp.y0;
      const float middle = grid<Side>.middle[i];
      inside[i] = u[i] * u[i] + v[i] * v[i] <= 1 ? middle : 0;
    }
    std::ranges::copy(a.pixels, first.begin());
    second = b.sample(u, v);
    const float pixels = dot(inside, inside);
    for (Values* values : {&first, &second}) {
      const float mean = dot(*values, inside) / std::max(pixels, 1.0F);
      for (int i = 0; i < Side * Side; ++i) (*values)[i] = ((*values)[i] - mean) * inside[i];
    }
    const float first_size = std::sqrt(dot(first, first) + 1),
                second_size = std::sqrt(dot(second, second) + 1);
    for (float& value : second) value *= first_size / second_size;
    // Small parts of any two pictures can be made to agree.
    correlation = pixels < 0.35F * Side * Side ? 0 : dot(first, second) / (first_size * first_size);
  }

  Values first, second, inside;  // `second` has the contrast of `first`
  float correlation = 0;
};

struct Match {
  Affine warp;
  float correlation = 0;
};

/// Lucas-Kanade alignment in its inverse compositional form (Baker and Matthews 2004): Gauss-Newton steps on
/// the six numbers of an affine map, with a Jacobian that depends on the first picture alone.
template <int Side>
class Aligner {
 public:
  Aligner(const GreySquare<Side>& a, const GreySquare<Side>& b) : a_(a), b_(b) {
    // Gradients by central differences, with the first and last rows repeated, and none across at the sides.
    std::array<float, Side*(Side + 2)> padded;
    std::copy_n(a.pixels.begin(), Side, padded.begin());
    std::ranges::copy(a.pixels, padded.begin() + Side);
    std::copy_n(a.pixels.end() - Side, Side, padded.end() - Side);
    for (int i = 0; i < Side * Side; ++i) {
      const float x = grid<Side>.x[i], y = grid<Side>.y[i], scale = grid<Side>.middle[i] * Side / 4;
      const float dx =
          (padded[Side + i + 1] - padded[Side + i - 1]) * (std::abs(x) < 1 - 2.0F / Side ? scale : 0);
      const float dy = (padded[2 * Side + i] - padded[i]) * scale;
      jacobian_[0][i] = dx * x, jacobian_[1][i] = dx * y, jacobian_[2][i] = dx;
      jacobian_[3][i] = dy * x, jacobian_[4][i] = dy * y, jacobian_[5][i] = dy;
    }
    // The Cholesky factor of J J^T. A little damping holds what the picture leaves open, as along stripes.
    for (int i = 0; i < unknowns; ++i) {
      for (int j = 0; j <= i; ++j) {
        float value = dot(jacobian_[i], jacobian_[j]);
        if (i == j) value = 1.02F * value + 1;
        for (int k = 0; k < j; ++k) value -= factor_[i][k] * factor_[j][k];
        factor_[i][j] = i == j ? std::sqrt(value) : value / factor_[j][j];
      }
    }
  }

  /// Takes at most `steps`, and stops once they no longer help.
  Match refine(Affine warp, int steps) const {
    Match best{warp, -1};
    for (int step = 0;; ++step) {
      const Overlay<Side> overlay(a_, b_, warp);
      const float gain = overlay.correlation - best.correlation;
      if (gain > 0) best = {warp, overlay.correlation};
      if (step == steps || gain < 0.1F * (1 - best.correlation)) return best;
      warp = warp.after(correction(overlay));
    }
  }

 private:
  static constexpr int unknowns = 6;

  Affine correction(const Overlay<Side>& overlay) const {
    typename Overlay<Side>::Values error;
    for (int i = 0; i < Side * Side; ++i) error[i] = overlay.first[i] - overlay.second[i];
    std::array<float, unknowns> p{};  // solves J J^T p = J error, forwards and then backwards
    for (int i = 0; i < unknowns; ++i) {
      p[i] = dot(jacobian_[i], error);
      for (int k = 0; k < i; ++k) p[i] -= factor_[i][k] * p[k];
      p[i] /= factor_[i][i];
    }
    for (int i = unknowns - 1; i >= 0; --i) {
      for (int k = i + 1; k < unknowns; ++k) p[i] -= factor_[k][i] * p[k];
      p[i] /= factor_[i][i];
    }
    return {1 + p[0], p[1], p[2], p[3], 1 + p[4], p[5]};
  }

  const GreySquare<Side>&a_, &b_;
  std::array<typename Overlay<Side>::Values, unknowns> jacobian_;
  std::array<std::array<float, unknowns>, unknowns> factor_{};
};

/// The turn about the centre, with or without mirroring, under which the two spectra agree best.
Affine best_turn(const Pyramid& a, const Pyramid& b, bool mirrored) {
  std::array<std::complex<float>, Pyramid::harmonics> cross{};
  for (int ring = 0; ring < Pyramid::rings; ++ring) {
    for (int k = 1; k < Pyramid::harmonics; ++k) {
      const std::complex<float> own = a.spectrum[ring][k];
      cross[k] += static_cast<float>(ring + 1) * (mirrored ? own : std::conj(own)) * b.spectrum[ring][k];
    }
  }
  std::array<float, ring_points> agreement{};
  for (int step = 0; step < ring_points; ++step) {
    for (int k = 1; k < Pyramid::harmonics; ++k) agreement[step] += (cross[k] * ring_point(k * step)).real();
  }
  const std::complex<float> turn =
      ring_point(static_cast<int>(std::ranges::max_element(agreement) - agreement.begin()));
  const auto [from_width, from_height] = a.fine->circle();
  const auto [to_width, to_height] = b.fine->circle();
  const Affine to_round{.xx = 1 / from_width, .yy = (mirrored ? -1.0F : 1.0F) / from_height};
  const Affine turned{.xx = turn.real(), .xy = -turn.imag(), .yx = turn.imag(), .yy = turn.real()};
  return Affine{.xx = to_width, .yy = to_height}.after(turned).after(to_round);
}

/// The mean, over 8x8 blocks, of the correlation between what `filter` gives in the two pictures.
/// Blocks where that is mere `noise` in both, as a mean square, say nothing and count little.
template <int Side, class Filter>
float local_correlation(const Overlay<Side>& overlay, float noise, const Filter& filter) {
  constexpr int block = Side / 8;
  float total = 0, weights = 1e-3F;
  for (int top = 0; top < Side; top += block) {
    // Sums down each column of this row of blocks.
    std::array<float, Side> firsts{}, seconds{}, products{}, counts{};
    for (int y = std::max(top, 1); y < std::min(top + block, Side - 1); ++y) {
      for (int x = 1; x < Side - 1; ++x) {
        const float* inside = &overlay.inside[y * Side + x];
        const float valid = inside[-1] * inside[1] * inside[-Side] * inside[Side];
        const auto [a, b] = filter(&overlay.first[y * Side + x]);
        const auto [c, d] = filter(&overlay.second[y * Side + x]);
        firsts[x] += valid * (a * a + b * b);
        seconds[x] += valid * (c * c + d * d);
        products[x] += valid * (a * c + b * d);
        counts[x] += valid;
      }
    }
    for (int left = 0; left < Side; left += block) {
      const auto sum = [&](const auto& columns) {
        return std::accumulate(&columns[left], &columns[left] + block, 0.0F);
      };
      const float energy = std::max(sum(firsts), sum(seconds));
      const float weight = sum(counts) * energy / (energy + noise * sum(counts) + 1e-3F);
      total += weight * sum(products) / std::sqrt(sum(firsts) * sum(seconds) + 1e-3F);
      weights += weight;
    }
  }
  return total / weights;
}

/// Gradients tell two smooth backgrounds apart.
template <int Side>
float gradient_agreement(const Overlay<Side>& overlay) {
  constexpr float noise = 16;
  return local_correlation(overlay, noise,
                           [](const float* at) { return std::pair(at[1] - at[-1], at[Side] - at[-Side]); });
}

/// Second derivatives also tell two like shapes apart, such as hands.
float detail_agreement(const Overlay<Thumbnail::side>& overlay) {
  constexpr int down = Thumbnail::side;
  constexpr float noise = 8;
  constexpr float resampling_loss = 0.2F;  // by which a true copy's second derivatives correlate less
  const auto curvature = [](const float* at) {
    return std::pair(at[1] + at[-1] - 2 * at[0], at[down] + at[-down] - 2 * at[0]);
  };
  return std::min(gradient_agreement(overlay),
                  local_correlation(overlay, noise, curvature) + resampling_loss);
}

/// Near 1 if the two differ by white noise alone, and far above it if they differ in anything larger than a
/// pixel: the variance of the difference's means over 4x4 blocks, times 16, over its median variance within
/// them.
float difference_structure(const Overlay<Thumbnail::side>& overlay) {
  constexpr int side = Thumbnail::side, block = 4, pixels = block * block;
  float between = 0;
  std::vector<double> within;
  for (int top = 0; top < side; top += block) {
    for (int left = 0; left < side; left += block) {
      float sum = 0, squares = 0, inside = 0;
      for (int i = 0; i < pixels; ++i) {
        const int at = (top + i / block) * side + left + i % block;
        const float difference = overlay.first[at] - overlay.second[at];
        inside += overlay.inside[at];
        sum += difference;
        squares += difference * difference;
      }
      if (inside < pixels) continue;
      between += sum * sum / pixels;
      within.push_back((squares - sum * sum / pixels) / (pixels - 1));
    }
  }
  return within.empty()
             ? INFINITY
             : between / static_cast<float>(within.size()) / static_cast<float>(median(within) + 1e-3);
}

}  // namespace

float similarity(const Pyramid& a, const Pyramid& b) {
  // Most pairs are told apart at the small sizes, which cost little. Fine texture aliases at the smallest.
  constexpr float min_coarse = 0.65F, min_medium = 0.85F, min_outlines = 0.8F;
  constexpr float min_under_noise = 0.945F, min_noisy_outlines = 0.7F;
  const Aligner<8> coarse(a.coarse, b.coarse);
  Match match;
  for (const Affine& start : {Affine{}, Affine{.xx = -1}, best_turn(a, b, false), best_turn(a, b, true)}) {
    if (const Match other = coarse.refine(start, 1); other.correlation > match.correlation) match = other;
  }
  match = coarse.refine(match.warp, 3);
  if (match.correlation < min_coarse) return 0;
  match = Aligner<16>(a.medium, b.medium).refine(match.warp, 4);
  if (match.correlation < min_medium) return 0;
  const Overlay<16> medium(a.medium, b.medium, match.warp);
  const float outlines = gradient_agreement(medium);
  if (outlines < (medium.correlation < min_under_noise ? min_outlines : min_noisy_outlines)) return 0;
  match = Aligner<Thumbnail::side>(a.fine->grey, b.fine->grey).refine(match.warp, 2);
  const Overlay<Thumbnail::side> fine(a.fine->grey, b.fine->grey, match.warp);
  // Noise and movement spoil the finest details of a burst, so there are two more ways to agree. Like things
  // agree more easily in their outlines than in their details, so those count for less.
  constexpr float outline_discount = 0.07F, cost_of_structure = 0.03F;
  const float under_noise = medium.correlation < min_under_noise
                                ? 0
                                : 1 - cost_of_structure * std::max(difference_structure(fine), 1.0F);
  const float agreement = std::max({detail_agreement(fine), outlines - outline_discount, under_noise});
  // Tiny pictures, such as handwritten digits, have little detail to differ in.
  return a.fine->enlarged || b.fine->enlarged ? 1 - 2 * (1 - agreement) : agreement;
}

}  // namespace snug
