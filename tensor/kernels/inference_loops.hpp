// The loops of inference on one input, for float32 and int8 alike. There is no batch to fill the lanes, so
// they hold channels: maps are [height][width][channel], and weights are packed in whole vectors.
//
// A `Format` gives the element type, how to copy and pad it, and the tiles of its products.
#pragma once

#include <snug/tensor/kernels/depthwise.hpp>
#include <snug/tensor/kernels/pooling.hpp>

namespace snug::SNUG_TARGET {

/// The contract of both `infer` kernels.
template <class Step>
inline bool is_valid_call(const Step& step, Range rows) {
  return is_valid(step.geometry) && is_within(rows, step.geometry.rows.out) &&
         step.input.pitch >= step.inputs && step.output.pitch >= step.outputs &&
         step.input.data != step.output.data && (step.residual.data || step.kind != StepKind::multiply);
}

/// Where a GEMM finds its left operand, so that no im2col matrix is made: under output pixel (y, x), `runs`
/// runs of `length` elements.
template <class Element>
struct Operand {
  const Element* data;
  Index row, column;  // elements from one output pixel's start to the next one's
  int length, runs_down = 1, runs_across = 1;
  Index down = 0, across = 0;
};

/// The GEMM of a step: its output `rows`, [pixels][outputs] = in[pixels][depth] * weights[depth][outputs].
template <class Format, class Step>
inline void step_gemm(const Step& step, Range rows, const Operand<typename Format::Element>& in) {
  using Element = typename Format::Element;
  const int width = step.geometry.columns.out, pixels = (rows.end - rows.begin) * width;
  const Index depth = Format::strip_depth(in);
  const int run = in.row == width * in.column ? pixels : width;  // evenly spaced pixels
  for (const int* strip = step.strips; strip[0] * lanes < step.outputs; ++strip) {
    const auto* weights = step.weights + vectors(strip[0]) * depth;
    with_constant<Format::tiling.vectors>(strip[1] - strip[0], [&]<int Vectors>() {
      const Element* row = in.data;
      int x = 0, tile = 0;
      for_each_tile<Format::tiling.pixels[Vectors - 1]>(pixels, [&]<int Rows>(int pixel) {
        const Element* starts[Rows];
        if (x + Rows <= run) {
          SNUG_UNROLL for (int r = 0; r < Rows; ++r) starts[r] = row + (x + r) * in.column;
          x += Rows;
          if (x == run) x = 0, row += in.row;
        } else {
          for (const Element*& start : starts) {
            start = row + x * in.column;
            if (++x == run) x = 0, row += in.row;
          }
        }
        // What lies after this strip is used next. The tiles take turns at the cache lines of each of its
        // rows.
        const Index ahead = vectors(Vectors) * depth + tile++ * cache_line % vectors(Vectors);
        Format::template tile<Rows, Vectors>(in, starts, weights, ahead, strip[0] * lanes,
                                             Index{rows.begin} * width + pixel, step);
      });
    });
  }
}

/// A pointwise step's input, where it lies.
template <class Format, class Step>
inline Operand<typename Format::Element> in_place(const Step& step, Range rows) {
  const Index pitch = step.input.pitch, row = pitch * step.geometry.columns.out;
  return {step.input.data + row * rows.begin, row, pitch, step.inputs};
}

/// Copies the input under output `rows` with its padding, leaving out what a stride never reads.
template <class Format, class Step>
inline Operand<typename Format::Element> stage(const Step& step, Range rows, typename Format::Element* to) {
  const Axis y = step.geometry.rows, x = step.geometry.columns, staged_y = step.staged.rows,
             staged_x = step.staged.columns;
  const int channels = step.inputs, y_step = y.stride / staged_y.stride, x_step = x.stride / staged_x.stride;
  const Index row_length = Index{staged_x.in} * channels;
  const auto input = step.input;
  for (int i = 0, count = (rows.end - rows.begin - 1) * staged_y.stride + reach(y); i < count; ++i) {
    const int row = rows.begin * y.stride - y.pad + i * y_step;
    // A row without gaps is one long pixel.
    const int together = x_step == 1 && input.pitch == channels ? x.in - max(0, -x.pad) : 1;
    for (int j = 0; j < staged_x.in;) {
      const int column = j * x_step - x.pad;
      const bool inside = row >= 0 && row < y.in && column >= 0 && column < x.in;
      const int pixels = inside ? min(together, staged_x.in - j) : 1;
      auto* out = to + i * row_length + Index{j} * channels;
      if (inside) {
        Format::copy(input, Index{row} * x.in + column, Index{pixels} * channels, out);
      } else {
        Format::pad(input, channels, out);
      }
      j += pixels;
    }
  }
  const bool one_run = x.dilation == 1;
  return {.data = to,
          .row = staged_y.stride * row_length,
          .column = Index{staged_x.stride} * channels,
          .length = one_run ? x.size * channels : channels,
          .runs_down = y.size,
          .runs_across = one_run ? 1 : x.size,
          .down = y.dilation * row_length,
          .across = Index{x.dilation} * channels};
}

/// For each vector of channels, pads its input rows in `scratch` and calls `body(at, y, window)` for output
/// `rows`.
template <class Step, class Body>
inline void for_each_window(const Step& step, Range rows, float padding, float* scratch, const Body& body) {
  const Axis y = step.geometry.rows, x = step.geometry.columns;
  const int top = max(0, rows.begin * y.stride - y.pad),
            bottom = min(y.in, (rows.end - 1) * y.stride - y.pad + reach(y));
  const int width = RowRing::padded_width(x);
  const auto padded = [=](int row) { return scratch + vectors(row - top) * width; };
  for (int row = top; row < bottom; ++row) {
    fill(padded(row), x.pad, broadcast(padding));
    fill(padded(row) + vectors(x.pad + x.in), width - x.pad - x.in, broadcast(padding));
  }
  for_each_vector(step.inputs, [&, input = step.input](auto at) {
    WindowRows window;
    for (int out = rows.begin, row = top; out < rows.end; ++out) {
      for (const int needed = min(bottom, out * y.stride - y.pad + reach(y)); row < needed; ++row) {
        float* to = padded(row) + vectors(x.pad);
        auto line = input;
        line.data += Index{row} * x.in * input.pitch;
        for (int column = 0, columns = x.in; column < columns; ++column)
          store(to + vectors(column), read(line, column, at));
      }
      window.find(y, out, padded);
      body(at, out, window);
    }
  });
}

/// `write(column, sum)` gets one output row of one vector of channels, whose `weights` start with the bias.
template <int Taps, int Stride, class Write>
inline void depthwise_row(const WindowRows& window, const Axis& x, const float* weights, const Write& write) {
  for_each_tile<depthwise_width<Taps>>(x.out, [&]<int Width>(int column) {
    depthwise_tile<Taps, Stride, Width>(
        window, x, column, load(weights), [=](int tap) { return load(weights + vectors(1 + tap)); },
        [=](int i, Vec value) { write(column + i, value); });
  });
}

/// `write(pixel, at, value)` gets the pixels of `rows`, counted from the first of the map.
template <Pooling Kind, class Step, class Write>
inline void pool_rows(const Step& step, Range rows, float* scratch, Write write) {
  const Axis x = step.geometry.columns;
  const Index width = vectors(RowRing::padded_width(x));
  float* line = scratch;
  for_each_window(
      step, rows, pool_padding<Kind>, scratch + width, [=](auto at, int y, const WindowRows& window) {
        for_each_column(window, 0, width,
                        [=](Index i, int taps, auto tap) { store(line + i, pooled<Kind>(taps, tap)); });
        with_taps(x.size, [=, rows_inside = window.count](auto taps) {
          const Vec whole = broadcast(1 / static_cast<float>(rows_inside * taps));
          for (int column = 0; column < x.out; ++column) {
            Vec value = pooled<Kind>(taps, [=](int t) { return line + vectors(column * x.stride + t); });
            if constexpr (Kind == Pooling::average) {
              const int inside = taps_inside(x, column);
              value =
                  value * (inside == taps ? whole : broadcast(1 / static_cast<float>(rows_inside * inside)));
            }
            write(Index{y} * x.out + column, at, value);
          }
        });
      });
}

/// Calls `body(elements, count)` for the output `rows`, in as few runs as their gaps allow.
template <class Step, class Body>
inline void for_each_output_run(const Step& step, Range rows, const Body& body) {
  const int width = step.geometry.columns.out,
            together = step.output.pitch == step.outputs ? (rows.end - rows.begin) * width : 1;
  for (Index pixel = Index{rows.begin} * width; pixel < Index{rows.end} * width; pixel += together)
    body(step.output.data + pixel * step.output.pitch, together * step.outputs);
}

}  // namespace snug::SNUG_TARGET
