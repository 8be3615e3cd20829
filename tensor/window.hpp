// The sliding window of a convolution or a pool, and the shapes of feature maps.
#pragma once

#include <algorithm>
#include <iosfwd>

#include <snug/tensor/kernels/table.hpp>

namespace snug {

struct MapShape {
  int height = 1, width = 1, channels = 1;

  int pixels() const { return height * width; }
  std::ptrdiff_t count() const { return std::ptrdiff_t{pixels()} * channels; }
  bool operator==(const MapShape&) const = default;
};

std::ostream& operator<<(std::ostream& out, const MapShape& shape);

enum class Padding {
  same,       // TensorFlow's rule: ceil(size / stride) outputs, with an odd pixel of padding going last
  valid,      // none
  shifted,    // as `same`, but the window starts one pixel further down and right (a factorised reduction)
  symmetric,  // PyTorch's rule: the window's `border` on each side
};

constexpr const char* name_of(Padding padding) {
  switch (padding) {
    case Padding::same: return "same";
    case Padding::valid: return "valid";
    case Padding::shifted: return "shifted";
    case Padding::symmetric: return "symmetric";
  }
  return nullptr;
}

/// The inputs under `outputs` neighbouring outputs, padding included.
constexpr int span(const kernels::Axis& axis, int outputs) {
  return (outputs - 1) * axis.stride + (axis.size - 1) * axis.dilation + 1;
}

struct Extent {
  int rows = 1, columns = 1;
  bool operator==(const Extent&) const = default;
};

struct Window {
  Extent size, stride;
  int dilation = 1;
  Padding padding = Padding::same;
  Extent border{0, 0};  // pixels of symmetric padding

  static Window square(int size, int stride = 1, int dilation = 1, Padding padding = Padding::same) {
    return {{size, size}, {stride, stride}, dilation, padding};
  }

  /// As PyTorch's kernel_size, stride and padding: (input + 2 padding - reach) / stride + 1 outputs, where
  /// the reach is dilation (size - 1) + 1. At a stride of 2 on an even side, that starts a pixel before
  /// `Padding::same` does.
  static Window padded(int size, int stride, int padding, int dilation = 1) {
    if (padding == 0) return square(size, stride, dilation, size == 1 ? Padding::same : Padding::valid);
    return {.size = {size, size},
            .stride = {stride, stride},
            .dilation = dilation,
            .padding = Padding::symmetric,
            .border = {padding, padding}};
  }

  int taps() const { return size.rows * size.columns; }
  /// Where the window falls on `input`. Throws if it is malformed or does not fit.
  kernels::Geometry over(const MapShape& input) const;
  MapShape output(const MapShape& input, int channels) const;

  /// Throws unless it suits a pool: not dilated or shifted, and padded by at most half its size, as in
  /// PyTorch.
  void require_poolable() const;
  bool operator==(const Window&) const = default;
};

/// Part `index` of `count` near-equal parts of [0, total), which meet at multiples of `unit`.
inline kernels::Range part_of(int total, int index, int count, int unit = 1) {
  const int units = (total + unit - 1) / unit;
  return {units * index / count * unit, std::min(total, units * (index + 1) / count * unit)};
}

}  // namespace snug
