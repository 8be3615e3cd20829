// Depthwise convolution of one plane. With samples in the lanes it is the scalar loop on whole vectors.
#pragma once

#include <snug/tensor/kernels/row_ring.hpp>

namespace snug::SNUG_TARGET {

/// Calls `body<Taps, Stride>()`. A tile loads each input once for all the `Taps` neighbouring weights that
/// meet it. Taps = 1 is the general case: any size, stride and dilation, one tap at a time.
template <int MostTaps, class Body>
inline void with_stencil(const Axis& x, const Body& body) {
  const auto strided = [&]<int Taps>() {
    if constexpr (Taps > MostTaps) {
      body.template operator()<1, 1>();
    } else {
      with_constant<2>(x.stride, [&]<int Stride>() { body.template operator()<Taps, Stride>(); });
    }
  };
  switch (x.dilation == 1 && x.stride <= 2 ? x.size : 1) {
    case 3: return strided.template operator()<3>();
    case 5: return strided.template operator()<5>();
    case 7: return strided.template operator()<7>();
    default: return body.template operator()<1, 1>();
  }
}

/// Calls `body(inputs, step, tap)` for each run of `Taps` weights: where its inputs for output column
/// `column` start, the floats between them, and its first weight's place in the kernel.
template <int Taps, class Body>
inline void for_each_run(const WindowRows& window, const Axis& x, int column, const Body& body) {
  const int size = Taps == 1 ? x.size : Taps;
  const Index step = vectors(Taps == 1 ? x.stride : 1);
  for (int r = 0; r < window.count; ++r) {
    for (int tap = 0; tap < size; tap += Taps) {
      body(window.row[r] + vectors(column * x.stride + tap * x.dilation), step,
           (window.first_tap + r) * size + tap);
    }
  }
}

/// Whether input j of a tile reaches one of its outputs, number (j - k) / Stride, through weight k.
template <int Width, int Stride>
constexpr bool meets(int j, int k) {
  return j >= k && (j - k) % Stride == 0 && (j - k) / Stride < Width;
}

/// Outputs in a forward tile: with the weights and an input, they leave a register to spare.
template <int Taps>
constexpr int depthwise_width = min(8, registers - Taps - 3);

/// `write(i, start + sum of weight(tap) * input)` for `Width` neighbouring outputs.
template <int Taps, int Stride, int Width, class Weight, class Write>
inline void depthwise_tile(const WindowRows& window, const Axis& x, int column, Vec start,
                           const Weight& weight, const Write& write) {
  Vec sums[Width];
  SNUG_UNROLL for (int i = 0; i < Width; ++i) sums[i] = start;
  for_each_run<Taps>(window, x, column, [&](const float* inputs, Index step, int tap) {
    Vec w[Taps];
    SNUG_UNROLL for (int k = 0; k < Taps; ++k) w[k] = in_register(weight(tap + k));
    SNUG_UNROLL for (int j = 0; j < (Width - 1) * Stride + Taps; ++j) {
      const Vec input = in_register(load(inputs));
      step_on(inputs, step);
      SNUG_UNROLL for (int k = 0; k < Taps; ++k) {
        if (meets<Width, Stride>(j, k)) sums[(j - k) / Stride] = fma(w[k], input, sums[(j - k) / Stride]);
      }
    }
  });
  SNUG_UNROLL for (int i = 0; i < Width; ++i) write(i, sums[i]);
}

/// Both gradients in one pass, since they share the output gradient held in registers.
template <int Taps, int Stride, int Width>
inline void depthwise_backward_tile(const WindowRows& window, const Axis& x, int column, const float* weights,
                                    const float* out_gradient, float* weight_sums) {
  Vec g[Width];
  SNUG_UNROLL for (int i = 0; i < Width; ++i) g[i] = in_register(load(out_gradient + vectors(i)));
  for_each_run<Taps>(
      window, x, column, [&, to_gradient = window.gradient](float* inputs, Index step, int tap) {
        float* gradient = inputs + to_gradient;
        Vec w[Taps], dw[Taps];
        SNUG_UNROLL for (int k = 0; k < Taps; ++k) {
          w[k] = broadcast(weights[tap + k]);
          dw[k] = load(weight_sums + vectors(tap + k));
        }
        SNUG_UNROLL for (int j = 0; j < (Width - 1) * Stride + Taps; ++j) {
          const Vec input = in_register(load(inputs));
          step_on(inputs, step);
          Vec dx = load(gradient);
          SNUG_UNROLL for (int k = 0; k < Taps; ++k) {
            if (!meets<Width, Stride>(j, k)) continue;
            dx = fma(w[k], g[(j - k) / Stride], dx);
            dw[k] = fma(input, g[(j - k) / Stride], dw[k]);
          }
          store(gradient, dx);
          step_on(gradient, step);
        }
        SNUG_UNROLL for (int k = 0; k < Taps; ++k) store(weight_sums + vectors(tap + k), dw[k]);
      });
}

inline int window_taps(const Geometry& g) { return g.rows.size * g.columns.size; }

/// Writes output `rows` of `channel` to `out`, which is where the first of them goes.
inline void depthwise_plane(const Convolution& layer, int channel, Group group, Range rows, RowRing& ring,
                            float* out) {
  const Axis x = layer.geometry.columns;
  const float* weights = layer.depthwise + Index{channel} * window_taps(layer.geometry);
  with_stencil<7>(x, [&]<int Taps, int Stride>() {
    ring.sweep(layer.input[channel], layer.input[min(channel + 1, layer.inputs - 1)], group, rows,
               [&](int y, const WindowRows& window) {
                 float* row = out + vectors(y - rows.begin) * x.out;
                 for_each_tile<depthwise_width<Taps>>(x.out, [&]<int Width>(int column) {
                   depthwise_tile<Taps, Stride, Width>(
                       window, x, column, zero(), [=](int tap) { return broadcast(weights[tap]); },
                       [=](int i, Vec value) { store(row + vectors(column + i), value); });
                 });
               });
  });
}

inline void depthwise_plane_backward(const Convolution& layer, int channel, Group group, RowRing& ring,
                                     const float* out_gradient, float* weight_gradient) {
  const Axis x = layer.geometry.columns;
  const int taps = window_taps(layer.geometry);
  const Index first_weight = Index{channel} * taps;
  const float* weights = layer.depthwise + first_weight;
  alignas(Vec) float weight_sums[vectors(Index{max_window} * max_window)];
  fill(weight_sums, taps, zero());
  // Each tap takes two registers here.
  with_stencil<(registers - 6) / 2>(x, [&]<int Taps, int Stride>() {
    ring.sweep(layer.input[channel], layer.input[min(channel + 1, layer.inputs - 1)], group,
               {0, layer.geometry.rows.out}, [&](int y, const WindowRows& window) {
                 const float* row = out_gradient + vectors(y) * x.out;
                 for_each_tile<registers / 4>(x.out, [&]<int Width>(int column) {
                   depthwise_backward_tile<Taps, Stride, Width>(window, x, column, weights,
                                                                row + vectors(column), weight_sums);
                 });
               });
  });
  measure_gradient(layer.input[channel], group, input_start(layer.geometry, group),
                   layer.geometry.rows.in * x.in);
  for (int tap = 0; tap < taps; ++tap)
    weight_gradient[first_weight + tap] += sum(load(weight_sums + vectors(tap)));
}

}  // namespace snug::SNUG_TARGET
