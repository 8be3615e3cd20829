#include <algorithm>
#include <cmath>
#include <functional>

#include "reference.hpp"

namespace snug::test {
namespace {

struct Tap {
  int y, x, row, column;
};

/// A function's value and derivative at a point.
struct Tangent {
  double value, slope;
};

Tangent clipped(Tangent y, double low, double high) {
  return y.value <= low ? Tangent{low, 0} : y.value >= high ? Tangent{high, 0} : y;
}

Tangent tangent_of(Activation activation, double x) {
  const double s = 1 / (1 + std::exp(-x)), t = std::tanh(x);
  const Tangent hard = clipped({(x + 3) / 6, 1.0 / 6}, 0, 1);
  switch (activation) {
    case Activation::none: break;
    case Activation::relu: return clipped({x, 1}, 0, INFINITY);
    case Activation::sigmoid: return {s, s * (1 - s)};
    case Activation::tanh: return {t, 1 - t * t};
    case Activation::swish: return {x * s, s + x * s * (1 - s)};
    case Activation::hard_sigmoid: return hard;
    case Activation::relu6: return clipped({x, 1}, 0, 6);
    case Activation::hard_swish: return {x * hard.value, hard.value + x * hard.slope};
  }
  return {x, 1};
}

int outputs(int in, int size, int stride, int border, const Window& window) {
  const int span = (size - 1) * window.dilation + 1;
  if (window.padding == Padding::symmetric) return (in + 2 * border - span) / stride + 1;
  return window.padding == Padding::valid ? (in - span) / stride + 1 : (in + stride - 1) / stride;
}

int first_input(int out, int in, int size, int stride, int border, const Window& window) {
  if (window.padding == Padding::symmetric) return out * stride - border;
  if (window.padding == Padding::valid) return out * stride;
  const int needed =
      (outputs(in, size, stride, border, window) - 1) * stride + (size - 1) * window.dilation + 1;
  return out * stride - std::max(needed - in, 0) / 2 + (window.padding == Padding::shifted ? 1 : 0);
}

/// Makes each output from the taps of its window that fall inside `x`.
Array slide(const Array& x, const Window& w, int channels,
            const std::function<Number(int sample, int channel, const std::vector<Tap>&)>& make) {
  Array y{{x.shape[0], outputs(x.shape[1], w.size.rows, w.stride.rows, w.border.rows, w),
           outputs(x.shape[2], w.size.columns, w.stride.columns, w.border.columns, w), channels}};
  for (int sample = 0; sample < y.shape[0]; ++sample) {
    for (int pixel = 0; pixel < y.shape[1] * y.shape[2]; ++pixel) {
      const int top =
          first_input(pixel / y.shape[2], x.shape[1], w.size.rows, w.stride.rows, w.border.rows, w);
      const int left =
          first_input(pixel % y.shape[2], x.shape[2], w.size.columns, w.stride.columns, w.border.columns, w);
      std::vector<Tap> taps;
      for (int row = 0; row < w.size.rows; ++row) {
        for (int column = 0; column < w.size.columns; ++column) {
          const Tap tap{top + row * w.dilation, left + column * w.dilation, row, column};
          if (tap.y >= 0 && tap.y < x.shape[1] && tap.x >= 0 && tap.x < x.shape[2]) taps.push_back(tap);
        }
      }
      for (int channel = 0; channel < channels; ++channel) y.numbers.push_back(make(sample, channel, taps));
    }
  }
  return y;
}

Tensor gather(const Array& array, const std::vector<double>& from) {
  std::vector<float> values;
  values.reserve(array.numbers.size());
  for (const Number n : array.numbers) values.push_back(static_cast<float>(from[n]));
  return {array.shape, values};
}

}  // namespace

Number Reference::number(double value) {
  values_.push_back(value);
  return static_cast<Number>(values_.size()) - 1;
}

void Reference::depends(Number input, double slope) {
  slopes_.push_back({static_cast<Number>(values_.size()) - 1, input, slope});
}

Array Reference::input(const Tensor& values) {
  Array array{values.shape()};
  for (const float value : values.values()) array.numbers.push_back(number(value));
  return array;
}

Array Reference::convolve(const Array& x, const Array& weights, const Window& window, bool per_channel) {
  return slide(x, window, weights.shape[0], [&](int sample, int channel, const std::vector<Tap>& taps) {
    const Number y = number(0);
    for (const Tap& tap : taps) {
      for (int i = 0; i < weights.shape[1]; ++i) {
        const Number a = x.at(sample, tap.y, tap.x, per_channel ? channel : i),
                     w = weights.at(channel, i, tap.row, tap.column);
        values_[y] += values_[a] * values_[w];
        depends(a, values_[w]);
        depends(w, values_[a]);
      }
    }
    return y;
  });
}

Array Reference::pool(const Array& x, const Window& window, bool maximum) {
  return slide(x, window, x.shape[3], [&](int sample, int channel, const std::vector<Tap>& taps) {
    const auto input_of = [&](const Tap& tap) { return x.at(sample, tap.y, tap.x, channel); };
    if (maximum)
      return input_of(std::ranges::max(taps, {}, [&](const Tap& tap) { return values_[input_of(tap)]; }));
    const Number y = number(0);
    const double share = 1.0 / static_cast<double>(taps.size());
    for (const Tap& tap : taps) {
      values_[y] += share * values_[input_of(tap)];
      depends(input_of(tap), share);
    }
    return y;
  });
}

Array Reference::batch_norm(const Array& x, const Array& gain, const Array& bias) {
  Array y = x;
  const std::size_t channels = x.shape[3], size = x.numbers.size();
  const double share = static_cast<double>(channels) / static_cast<double>(size);
  for (std::size_t c = 0; c < channels; ++c) {
    const Number mean = number(0);
    for (std::size_t i = c; i < size; i += channels) {
      values_[mean] += share * values_[x.numbers[i]];
      depends(x.numbers[i], share);
    }
    const Number variance = number(1e-5);
    for (std::size_t i = c; i < size; i += channels) {
      const double centred = values_[x.numbers[i]] - values_[mean];
      values_[variance] += share * centred * centred;
      depends(x.numbers[i], 2 * share * centred);
      depends(mean, -2 * share * centred);
    }
    const double precision = 1 / std::sqrt(values_[variance]), g = values_[gain.numbers[c]];
    for (std::size_t i = c; i < size; i += channels) {
      const double standard = (values_[x.numbers[i]] - values_[mean]) * precision;
      y.numbers[i] = number(g * standard + values_[bias.numbers[c]]);
      depends(x.numbers[i], g * precision);
      depends(mean, -g * precision);
      depends(variance, -0.5 * g * standard * precision * precision);
      depends(gain.numbers[c], standard);
      depends(bias.numbers[c], 1);
    }
  }
  return y;
}

Array Reference::activate(const Array& x, Activation activation) {
  Array y{x.shape};
  for (const Number n : x.numbers) {
    const Tangent tangent = tangent_of(activation, values_[n]);
    y.numbers.push_back(number(tangent.value));
    depends(n, tangent.slope);
  }
  return y;
}

Array Reference::add(const Array& a, const Array& b, const std::vector<float>& factors) {
  Array y{a.shape};
  for (std::size_t i = 0; i < a.numbers.size(); ++i) {
    const double factor = factors.empty() ? 1 : factors[i / (a.numbers.size() / factors.size())];
    y.numbers.push_back(number(values_[a.numbers[i]] + factor * values_[b.numbers[i]]));
    depends(a.numbers[i], 1);
    depends(b.numbers[i], factor);
  }
  return y;
}

Array Reference::multiply(const Array& x, const Array& gate) {
  Array y{x.shape};
  for (int sample = 0; sample < x.shape[0]; ++sample) {
    for (int pixel = 0; pixel < x.shape[1] * x.shape[2]; ++pixel) {
      const int row = pixel / x.shape[2], column = pixel % x.shape[2];
      for (int c = 0; c < x.shape[3]; ++c) {
        const Number a = x.at(sample, row, column, c),
                     b = gate.at(sample, row % gate.shape[1], column % gate.shape[2], c);
        y.numbers.push_back(number(values_[a] * values_[b]));
        depends(a, values_[b]);
        depends(b, values_[a]);
      }
    }
  }
  return y;
}

void Reference::backward(const Array& output, const Tensor& weighting) {
  gradients_.assign(values_.size(), 0);
  for (std::size_t i = 0; i < output.numbers.size(); ++i)
    gradients_[output.numbers[i]] += weighting.values()[i];
  std::for_each(slopes_.rbegin(), slopes_.rend(),
                [&](const Slope& s) { gradients_[s.by] += s.slope * gradients_[s.of]; });
}

Tensor Reference::values(const Array& array) const { return gather(array, values_); }
Tensor Reference::gradient(const Array& array) const { return gather(array, gradients_); }

}  // namespace snug::test
