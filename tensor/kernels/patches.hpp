// The inputs of a dense or pointwise convolution as rows of a matrix, a block of pixels at a time.
#pragma once

#include <snug/tensor/kernels/depthwise.hpp>

namespace snug::SNUG_TARGET {

constexpr int block_pixels = 32;
constexpr Index block_pitch = vectors(block_pixels + 4);  // not a power of two, so rows spread over the cache

/// Where each tap of each output pixel in a block reads its input plane. Matrix rows are (channel, tap).
class Patches {
 public:
  Patches(const Geometry& g, Group group, int first_pixel, int pixels)
      : taps_(window_taps(g)), pixels_(pixels), start_(input_start(g, group)) {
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

  void gather(const Channel& input, float* rows) const {
    with_reader(input, [&](auto read) { gather_with(read, rows); });
  }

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

/// Starts a gradient plane from what came earlier, for windows that overlap or leave gaps.
inline void begin_gradient(const Channel& input, const Geometry& g, Group group) {
  if (input.gradient == input.earlier) return;
  const Index start = input_start(g, group), end = start + vectors(g.rows.in) * g.columns.in;
  float* to = input.gradient;
  const float* earlier = input.earlier;
  for (Index at = start; at < end; at += lanes) store(to + at, earlier ? load(earlier + at) : zero());
}

/// Returns whether any of `channels` wants a gradient.
inline bool begin_gradients(const Convolution& layer, Group group, Range channels) {
  bool wanted = false;
  for (int c = channels.begin; c < channels.end; ++c) {
    wanted = wanted || layer.input[c].gradient;
    if (!is_pointwise(layer.geometry)) begin_gradient(layer.input[c], layer.geometry, group);
  }
  return wanted;
}

}  // namespace snug::SNUG_TARGET
