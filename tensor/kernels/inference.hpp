// float32 inference on one input, on the loops of inference_loops.hpp.
#pragma once

#include <snug/tensor/kernels/gemm.hpp>
#include <snug/tensor/kernels/inference_loops.hpp>
#include <snug/tensor/kernels/winograd_transform.hpp>

namespace snug::SNUG_TARGET {

template <class Span>
inline Vec read(const Pixels& map, Index pixel, const Span& at) {
  return max(broadcast(map.floor), at.read(map.data + pixel * map.pitch));
}

/// The end of every step: the addition and the ReLU that were fused into it.
struct Writer {
  Pixels residual, output;

  template <class Span>
  void operator()(Index pixel, const Span& at, Vec value) const {
    if (residual.data) value = value + read(residual, pixel, at);
    at.write(output.data + pixel * output.pitch, max(broadcast(output.floor), value));
  }
};

struct FloatFormat {
  using Element = float;
  // Each pixel of a tile needs a general register for its address too, which is what stops at 12 and 8.
  static constexpr Tiling tiling =
      registers >= 32 ? Tiling{lanes, 4, {12, 12, 8, 6}} : Tiling{lanes, 2, {8, gemm_rows}};

  static void copy(const Pixels& map, Index pixel, Index count, float* to) {
    for_each_vector(count, [=](auto at) { at.write(to, read(map, pixel, at)); });
  }
  static void pad(const Pixels& /*map*/, Index count, float* to) {
    for_each_vector(count, [=](auto at) { at.write(to, zero()); });
  }

  /// Vectors of packed weights for each vector of outputs.
  static Index strip_depth(const Operand<float>& in) {
    return 1 + Index{in.length} * in.runs_down * in.runs_across;
  }

  /// A function of its own, or the loops around it would take the registers of its addresses.
  template <int Rows, int Vectors>
  [[gnu::noinline, gnu::flatten]] static void tile(const Operand<float>& in, const float* const* starts,
                                                   const float* weights, Index ahead, int first_channel,
                                                   Index first_pixel, const Step& step) {
    Vec sums[Rows][Vectors];
    const float* from[Rows];
    SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
      from[r] = starts[r];
      SNUG_UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] = load(weights + vectors(v));  // the bias
    }
    weights += vectors(Vectors);
    for (int y = 0; y < in.runs_down; ++y) {
      for (int x = 0; x < in.runs_across; ++x) {
        for (Index k = y * in.down + x * in.across, end = k + in.length; k < end; ++k) {
          // Taller tiles have no register to spare for this, and a single pixel has no arithmetic to hide it
          // behind.
          if constexpr (Vectors > 2 && Rows > 1) prefetch(weights + ahead, 1);
          add_outer_product(
              sums, [&](int r) { return from[r][k]; }, [&](int) { return load_next(weights); });
        }
      }
    }
    const Writer write{step.residual, step.output};
    const auto finish = [&](auto last) {
      SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
        SNUG_UNROLL for (int v = 0; v + 1 < Vectors; ++v)
            write(first_pixel + r, WholeVector{first_channel + vectors(v)}, sums[r][v]);
        write(first_pixel + r, last, sums[r][Vectors - 1]);
      }
    };
    const int last = first_channel + (Vectors - 1) * lanes, channels = step.outputs;
    if (last + lanes <= channels) return finish(WholeVector{last});
    finish(PartVector{last, channels - last});
  }
};

/// `write(pixel, at, value)` gets the pixels of `rows`, counted from the first of the map.
template <class Write>
inline void infer_depthwise(const Step& step, Range rows, float* scratch, Write write) {
  const Axis x = step.geometry.columns;
  const int taps = window_taps(step.geometry);
  with_stencil<7>(x, [&]<int Taps, int Stride>() {
    for_each_window(
        step, rows, 0, scratch, [&, all = step.depthwise](auto at, int y, const WindowRows& window) {
          depthwise_row<Taps, Stride>(window, x, all + at.at * (1 + taps), [=](int column, Vec value) {
            write(Index{y} * x.out + column, at, value);
          });
        });
  });
}

/// The depthwise result goes to scratch in whole vectors, a band at a time.
inline void infer_separable(const Step& step, Range rows, float* scratch) {
  const int width = step.geometry.columns.out;
  const Index pitch = vectors((step.inputs + lanes - 1) / lanes), first = Index{rows.begin} * width;
  infer_depthwise(
      step, rows, scratch + pitch * (rows.end - rows.begin) * width,
      [=](Index pixel, auto at, Vec value) { store(scratch + (pixel - first) * pitch + at.at, value); });
  step_gemm<FloatFormat>(step, rows, {scratch, pitch * width, pitch, step.inputs});
}

/// Scratch holds the band's transformed tiles and then their products, each as [point][tile][channel].
inline void infer_winograd(const Step& step, Range rows, float* scratch) {
  using winograd::side, winograd::patch, winograd::points;
  const Axis y = step.geometry.rows, x = step.geometry.columns;
  const int across = (x.out + side - 1) / side, tiles = across * ((rows.end - rows.begin + side - 1) / side);
  const int inputs = (step.inputs + lanes - 1) / lanes * lanes,
            outputs = (step.outputs + lanes - 1) / lanes * lanes;
  const Index in_point = Index{tiles} * inputs + cache_line, out_point = Index{tiles} * outputs + cache_line;
  float* products = scratch + points * in_point;

  for (int tile = 0; tile < tiles; ++tile) {
    const int top = rows.begin + tile / across * side - y.pad, left = tile % across * side - x.pad;
    for_each_vector(step.inputs, [=, input = step.input, to = scratch + Index{tile} * inputs](auto at) {
      transform<winograd::of_input>(
          [=](int i, int j) {
            const bool inside = static_cast<unsigned>(top + i) < static_cast<unsigned>(y.in) &&
                                static_cast<unsigned>(left + j) < static_cast<unsigned>(x.in);
            return inside ? read(input, Index{top + i} * x.in + left + j, at) : zero();
          },
          [=](int i, int j, Vec value) { store(to + (i * patch + j) * in_point + at.at, value); });
    });
  }

  Step pointwise = step;
  pointwise.geometry.columns.out = tiles;
  pointwise.outputs = outputs;
  pointwise.residual.data = nullptr;
  for (int point = 0; point < points; ++point, pointwise.weights += Index{outputs} * (1 + step.inputs)) {
    pointwise.output = {products + point * out_point, outputs, -__builtin_inff()};
    step_gemm<FloatFormat>(pointwise, {0, 1}, {scratch + point * in_point, 0, inputs, step.inputs});
  }

  for (int tile = 0; tile < tiles; ++tile) {
    const int top = rows.begin + tile / across * side, left = tile % across * side;
    for_each_vector(step.outputs, [=, from = products + Index{tile} * outputs, biases = step.winograd_bias,
                                   write = Writer{step.residual, step.output}](auto at) {
      transform<winograd::of_output>(
          [=](int i, int j) { return load(from + (i * patch + j) * out_point + at.at); },
          [=, bias = load(biases + at.at)](int i, int j, Vec value) {
            if (top + i < rows.end && left + j < x.out)
              write(Index{top + i} * x.out + left + j, at, value + bias);
          });
    });
  }
}

template <bool Multiply>
inline void infer_copy(const Step& step, Range rows) {
  const Vec factor = broadcast(step.factor);
  const int width = step.geometry.columns.out, channels = step.inputs;
  const Writer write{step.residual, step.output};
  const Pixels input = step.input;
  for (Index pixel = Index{rows.begin} * width; pixel < Index{rows.end} * width; ++pixel) {
    for_each_vector(channels, [=](auto at) {
      if constexpr (Multiply) {
        Writer{{}, write.output}(pixel, at, read(input, pixel, at) * read(write.residual, pixel, at));
      } else {
        write(pixel, at, factor * read(input, pixel, at));
      }
    });
  }
}

/// An embedding that is tied to the decoder needs no table of its own.
inline void infer_lookup(const Step& step) {
  const int word = static_cast<int>(step.input.data[0]);
  const int* strip = step.strips;
  while (strip[1] * lanes <= word) ++strip;
  const Index pitch = vectors(strip[1] - strip[0]);
  const float* bias = step.weights + vectors(strip[0]) * (1 + step.outputs) + (word - strip[0] * lanes);
  for (int unit = 0; unit < step.outputs; ++unit) step.output.data[unit] = bias[(1 + unit) * pitch];
}

inline void infer_global_average(const Step& step) {
  const int pixels = step.geometry.rows.in * step.geometry.columns.in;
  for_each_vector(step.inputs, [=, input = step.input, write = Writer{step.residual, step.output}](auto at) {
    Vec total = zero();
    for (int pixel = 0; pixel < pixels; ++pixel) total = total + read(input, pixel, at);
    write(0, at, total / broadcast(static_cast<float>(pixels)));
  });
}

inline void infer(const Step& step, Range rows, float* scratch) {
  assert(is_valid_call(step, rows));
  const Writer write{step.residual, step.output};
  switch (step.kind) {
    case StepKind::pointwise: step_gemm<FloatFormat>(step, rows, in_place<FloatFormat>(step, rows)); break;
    case StepKind::dense:
      step.winograd_bias ? infer_winograd(step, rows, scratch)
                         : step_gemm<FloatFormat>(step, rows, stage<FloatFormat>(step, rows, scratch));
      break;
    case StepKind::depthwise:
      // From the step itself: a copy's floors would take two of the tile's registers.
      infer_depthwise(step, rows, scratch, [&step](Index pixel, auto at, Vec value) {
        Writer{step.residual, step.output}(pixel, at, value);
      });
      break;
    case StepKind::separable: infer_separable(step, rows, scratch); break;
    case StepKind::max_pool: pool_rows<Pooling::max>(step, rows, scratch, write); break;
    case StepKind::average_pool: pool_rows<Pooling::average>(step, rows, scratch, write); break;
    case StepKind::copy: infer_copy<false>(step, rows); break;
    case StepKind::multiply: infer_copy<true>(step, rows); break;
    case StepKind::lookup: infer_lookup(step); break;
    case StepKind::global_average: infer_global_average(step); break;
  }
  if (step.activation == Activation::none) return;
  for_each_output_run(step, rows,
                      [&](float* values, int count) { activate(step.activation, values, count, values); });
}

}  // namespace snug::SNUG_TARGET
