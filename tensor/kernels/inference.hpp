// Inference on one input. There is no batch to fill the lanes, so they hold channels: maps are
// [height][width][channel], and weights are packed in whole vectors.
#pragma once

#include <snug/tensor/kernels/depthwise.hpp>
#include <snug/tensor/kernels/pooling.hpp>
#include <snug/tensor/kernels/product.hpp>

namespace snug::SNUG_TARGET {

// Each pixel of a tile needs a general register for its address too, which is what stops at 12 and 8.
constexpr Tiling tiling =
    registers >= 32 ? Tiling{lanes, 4, {12, 12, 8, 6}} : Tiling{lanes, 2, {8, product_rows}};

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

/// Where a product finds its left operand: under output pixel (y, x), `runs` runs of `length` floats.
struct Operand {
  const float* data;
  Index row, column;  // floats from one output pixel's start to the next one's
  int length, runs_down = 1, runs_across = 1;
  Index down = 0, across = 0;
};

/// A function of its own, or the loops around it would take the registers of its addresses.
template <int Rows, int Vectors>
[[gnu::noinline, gnu::flatten]] void inference_tile(const Operand& in, const float* const* starts,
                                                    const float* weights, Index ahead, int first_channel,
                                                    Index first_pixel, const Step& step) {
  Vec sums[Rows][Vectors];
  const float* from[Rows];
  SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
    from[r] = starts[r];
    SNUG_UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] = load(weights + vectors(v));  // the bias
  }
  for (int y = 0; y < in.runs_down; ++y) {
    for (int x = 0; x < in.runs_across; ++x) {
      for (Index k = y * in.down + x * in.across, end = k + in.length; k < end; ++k) {
        weights += vectors(Vectors);
        if constexpr (Vectors > 2) prefetch(weights + ahead, 1);  // taller tiles have no register to spare
        add_outer_product(
            sums, [&](int r) { return from[r][k]; }, [&](int v) { return load(weights + vectors(v)); });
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

inline void multiply(const Step& step, Range rows, const Operand& in) {
  const int width = step.geometry.columns.out, pixels = (rows.end - rows.begin) * width;
  const Index depth = Index{in.length} * in.runs_down * in.runs_across;
  for (const int* strip = step.strips; strip[0] * lanes < step.outputs; ++strip) {
    const float* weights = step.weights + vectors(strip[0]) * (1 + depth);
    with_constant<tiling.vectors>(strip[1] - strip[0], [&]<int Vectors>() {
      const float* row = in.data;
      int x = 0, tile = 0;
      for_each_tile<tiling.pixels[Vectors - 1]>(pixels, [&]<int Rows>(int pixel) {
        const float* starts[Rows];
        for (const float*& start : starts) {
          start = row + x * in.column;
          if (++x == width) x = 0, row += in.row;
        }
        // What lies after this strip is used next. The tiles take turns at the cache lines of each of its
        // rows.
        const Index ahead = vectors(Vectors) * (1 + depth) + tile++ * cache_line % vectors(Vectors);
        inference_tile<Rows, Vectors>(in, starts, weights, ahead, strip[0] * lanes,
                                      Index{rows.begin} * width + pixel, step);
      });
    });
  }
}

/// Copies the input under output `rows` with its padding, leaving out what a stride never reads.
inline Operand stage(const Step& step, Range rows, float* to) {
  const Axis y = step.geometry.rows, x = step.geometry.columns, staged_y = step.staged.rows,
             staged_x = step.staged.columns;
  const int channels = step.inputs, y_step = y.stride / staged_y.stride, x_step = x.stride / staged_x.stride;
  const Index row_floats = Index{staged_x.in} * channels;
  const Pixels input = step.input;
  for (int i = 0, count = (rows.end - rows.begin - 1) * staged_y.stride + reach(y); i < count; ++i) {
    const int row = rows.begin * y.stride - y.pad + i * y_step;
    // A row without gaps is one long pixel.
    const int together = x_step == 1 && input.pitch == channels ? x.in - most(0, -x.pad) : 1;
    for (int j = 0; j < staged_x.in;) {
      const int column = j * x_step - x.pad;
      const bool inside = row >= 0 && row < y.in && column >= 0 && column < x.in;
      const int pixels = inside ? least(together, staged_x.in - j) : 1;
      float* out = to + i * row_floats + Index{j} * channels;
      for_each_vector(Index{pixels} * channels, [=](auto at) {
        at.write(out, inside ? read(input, Index{row} * x.in + column, at) : zero());
      });
      j += pixels;
    }
  }
  const bool one_run = x.dilation == 1;
  return {to,
          staged_y.stride * row_floats,
          Index{staged_x.stride} * channels,
          one_run ? x.size * channels : channels,
          y.size,
          one_run ? 1 : x.size,
          y.dilation * row_floats,
          Index{x.dilation} * channels};
}

/// For each vector of channels, pads its input rows in `scratch` and calls `body(at, y, window)` for output
/// `rows`.
template <class Body>
inline void for_each_window(const Step& step, Range rows, float padding, float* scratch, const Body& body) {
  const Axis y = step.geometry.rows, x = step.geometry.columns;
  const int top = most(0, rows.begin * y.stride - y.pad),
            bottom = least(y.in, (rows.end - 1) * y.stride - y.pad + reach(y));
  const int width = RowRing::padded_width(x);
  const auto padded = [=](int row) { return scratch + vectors(row - top) * width; };
  for (int row = top; row < bottom; ++row) {
    fill(padded(row), x.pad, broadcast(padding));
    fill(padded(row) + vectors(x.pad + x.in), width - x.pad - x.in, broadcast(padding));
  }
  for_each_vector(step.inputs, [&, input = step.input](auto at) {
    WindowRows window;
    for (int out = rows.begin, row = top; out < rows.end; ++out) {
      for (const int needed = least(bottom, out * y.stride - y.pad + reach(y)); row < needed; ++row) {
        float* to = padded(row) + vectors(x.pad);
        Pixels line = input;
        line.data += Index{row} * x.in * input.pitch;
        for (int column = 0, columns = x.in; column < columns; ++column)
          store(to + vectors(column), read(line, column, at));
      }
      window.find(y, out, padded);
      body(at, out, window);
    }
  });
}

/// `write(pixel, at, value)` gets the pixels of `rows`, counted from the first of the map.
template <class Write>
inline void infer_depthwise(const Step& step, Range rows, float* scratch, Write write) {
  const Axis x = step.geometry.columns;
  const int taps = window_taps(step.geometry);
  with_stencil<7>(x, [&]<int Taps, int Stride>() {
    for_each_window(
        step, rows, 0, scratch, [&, all = step.depthwise](auto at, int y, const WindowRows& window) {
          const float* weights = all + at.at * (1 + taps);
          for_each_tile<depthwise_width<Taps>>(x.out, [&]<int Width>(int column) {
            depthwise_tile<Taps, Stride, Width>(
                window, x, column, load(weights), [=](int tap) { return load(weights + vectors(1 + tap)); },
                [=](int i, Vec value) { write(Index{y} * x.out + column + i, at, value); });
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
  multiply(step, rows, {scratch, pitch * width, pitch, step.inputs});
}

template <Pooling Kind>
inline void infer_pool(const Step& step, Range rows, float* scratch) {
  const Axis x = step.geometry.columns;
  const Index width = vectors(RowRing::padded_width(x));
  float* line = scratch;
  for_each_window(
      step, rows, pool_padding<Kind>, scratch + width,
      [=, write = Writer{step.residual, step.output}](auto at, int y, const WindowRows& window) {
        for_each_column(window, 0, width,
                        [=](Index i, int taps, auto tap) { store(line + i, pooled<Kind>(taps, tap)); });
        with_taps(x.size, [&](auto taps) {
          for (int column = 0; column < x.out; ++column) {
            Vec value = pooled<Kind>(taps, [=](int t) { return line + vectors(column * x.stride + t); });
            if constexpr (Kind == Pooling::average)
              value = value * broadcast(1 / static_cast<float>(window.count * taps_inside(x, column)));
            write(Index{y} * x.out + column, at, value);
          }
        });
      });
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
  const int width = step.geometry.columns.out;
  const Index pitch = step.input.pitch;
  switch (step.kind) {
    case StepKind::pointwise:
      multiply(step, rows, {step.input.data + pitch * rows.begin * width, pitch * width, pitch, step.inputs});
      break;
    case StepKind::dense: multiply(step, rows, stage(step, rows, scratch)); break;
    case StepKind::depthwise: infer_depthwise(step, rows, scratch, Writer{step.residual, step.output}); break;
    case StepKind::separable: infer_separable(step, rows, scratch); break;
    case StepKind::max_pool: infer_pool<Pooling::max>(step, rows, scratch); break;
    case StepKind::average_pool: infer_pool<Pooling::average>(step, rows, scratch); break;
    case StepKind::copy: infer_copy<false>(step, rows); break;
    case StepKind::multiply: infer_copy<true>(step, rows); break;
    case StepKind::lookup: infer_lookup(step); break;
    case StepKind::global_average: infer_global_average(step); break;
  }
  if (step.activation == Activation::none) return;
  for (Index pixel = Index{rows.begin} * width; pixel < Index{rows.end} * width; ++pixel) {
    float* values = step.output.data + pixel * step.output.pitch;
    activate(step.activation, values, step.outputs, values);
  }
}

}  // namespace snug::SNUG_TARGET
