// im2col: the inputs of a dense or pointwise convolution as a matrix with a column for each output pixel,
// which turns the convolution into a GEMM. It is made a block of pixels at a time.
#pragma once

#include <snug/tensor/kernels/depthwise.hpp>

namespace snug::SNUG_TARGET {

constexpr int block_pixels = 32;
constexpr Index block_pitch = vectors(block_pixels + 4);  // not a power of two, so rows spread over the cache

/// Where each tap of each output pixel in a block reads its input plane. Matrix rows are (channel, tap).
class Im2col {
 public:
  Im2col(const Geometry& g, Group group, int first_pixel, int pixels)
      : taps_(window_taps(g)), pixels_(pixels), start_(input_start(g, group)) {
    assert(pixels <= block_pixels && taps_ <= max_window * max_window);
    const Axis &y = g.rows, &x = g.columns;
    for (int tap = 0; tap < taps_; ++tap) {
      const int down = tap / x.size * y.dilation - y.pad, across = tap % x.size * x.dilation - x.pad;
      int out_row = first_pixel / x.out, out_column = first_pixel % x.out;
      for (int pixel = 0; pixel < pixels; ++pixel) {
        const int row = out_row * y.stride + down, column = out_column * x.stride + across;
        const bool inside = row >= 0 && row < y.in && column >= 0 && column < x.in;
        offsets_[tap][pixel] = inside ? (row * x.in + column) * lanes : padding;
        if (++out_column == x.out) out_column = 0, ++out_row;
      }
    }
  }

  template <class Read>
  void gather_with(Read read, float* rows) const {
    const Index start = start_;
    for (int tap = 0, pixels = pixels_; tap < taps_; ++tap) {
      float* row = rows + tap * block_pitch;
      for (int pixel = 0; pixel < pixels; ++pixel) {
        const int offset = offsets_[tap][pixel];
        store(row + vectors(pixel), offset == padding ? zero() : read(start + offset));
      }
    }
  }

  /// im2col for one channel: fills `rows`, [taps][pixels], with zeros for the padding.
  void gather(const Channel& input, float* rows) const {
    with_reader(input, [&](auto read) { gather_with(read, rows); });
  }

  /// col2im, the transpose of `gather`: takes each element of `rows` back to the gradient of the pixel that
  /// it came from.
  void scatter(const float* rows, const Channel& input) const {
    with_gradient_writer(input, [&, pixels = pixels_, start = start_](auto write) {
      for (int tap = 0; tap < taps_; ++tap) {
        const float* row = rows + tap * block_pitch;
        for (int pixel = 0; pixel < pixels; ++pixel) {
          const int offset = offsets_[tap][pixel];
          if (offset != padding) write(start + offset, load(row + vectors(pixel)));
        }
      }
    });
  }

 private:
  static constexpr int padding = -1;
  int taps_, pixels_;
  Index start_;
  int offsets_[max_window * max_window][block_pixels];
};

/// Whether every input pixel is read exactly once, so that its gradient can be written without clearing.
inline bool is_pointwise(const Geometry& g) {
  const auto one_to_one = [](const Axis& a) { return a.size == 1 && a.stride == 1 && a.pad == 0; };
  return one_to_one(g.rows) && one_to_one(g.columns);
}

/// The input pixels from the first to the last that these output pixels read.
inline Range pixels_under(const Geometry& g, int first_pixel, int pixels) {
  const Axis &y = g.rows, &x = g.columns;
  const auto corner = [&](int pixel, int down, int across) {
    const int row = pixel / x.out * y.stride - y.pad + down,
              column = pixel % x.out * x.stride - x.pad + across;
    return row < 0 ? 0 : row >= y.in ? y.in * x.in : row * x.in + max(0, min(column, x.in));
  };
  return {corner(first_pixel, 0, 0), corner(first_pixel + pixels - 1, reach(y) - 1, reach(x))};
}

/// Where windows overlap or leave gaps, col2im has to add, so the input's gradient must first be set to its
/// earlier sum or to zero. This does so block by block, for the pixels that a block is the first to reach,
/// which leaves them in the cache.
class GradientStart {
 public:
  GradientStart(const Geometry& g, Group group) : g_(g), start_(input_start(g, group)) {}

  void move_to(int first_pixel, int pixels) {
    const bool last = first_pixel + pixels == g_.rows.out * g_.columns.out;
    fresh_ = {fresh_.end,
              max(fresh_.end, last ? g_.rows.in * g_.columns.in : pixels_under(g_, first_pixel, pixels).end)};
  }

  /// Returns the channel to add to.
  Channel operator()(Channel input) const {
    if (is_pointwise(g_) || input.gradient == input.earlier) return input;
    for (Index at = start_ + vectors(fresh_.begin), end = start_ + vectors(fresh_.end); at < end; at += lanes)
      store(input.gradient + at, input.earlier ? load(input.earlier + at) : zero());
    input.earlier = input.gradient;
    return input;
  }

 private:
  Geometry g_;
  Index start_;
  Range fresh_{0, 0};
};

inline bool wants_gradient(const Convolution& layer, Range channels) {
  bool wanted = false;
  for (int c = channels.begin; c < channels.end; ++c) wanted = wanted || layer.input[c].gradient;
  return wanted;
}

}  // namespace snug::SNUG_TARGET
