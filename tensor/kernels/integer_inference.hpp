// int8 inference on one input, on the loops of inference_loops.hpp. Windows are summed in floats, which hold
// these whole numbers exactly, so depthwise layers and pools are the float kernels with another way in and
// out.
#pragma once

#include <snug/tensor/kernels/inference_loops.hpp>
#include <snug/tensor/kernels/requantise.hpp>

namespace snug::SNUG_TARGET {

template <class Span>
inline Vec read(const BytePixels& map, Index pixel, const Span& at) {
  const Ints bytes = load_bytes(map.data + pixel * map.pitch + at.at);
  return to_floats((map.floor > 0 ? at_least(bytes, every_lane(map.floor)) : bytes) - map.zero);
}

/// to = max(from, floor), in the widest pieces that fit. The last may overlap the one before.
template <int Width = sizeof(Ints)>
inline void copy_bytes(const std::uint8_t* from, Index count, std::uint8_t floor, std::uint8_t* to) {
  if constexpr (Width > 1) {
    if (count < Width)
      return copy_bytes < Width == 16 || Width == 4 ? Width / 4 : 16 > (from, count, floor, to);
  }
  using Piece [[gnu::vector_size(Width)]] = std::uint8_t;
  const Piece lowest = Piece{} + floor;
  for (Index at = 0; at < count; at += Width) {
    const Index start = at + Width > count ? count - Width : at;
    Piece piece = lowest;
    if (from) __builtin_memcpy(&piece, from + start, Width);
    piece = piece > lowest ? piece : lowest;
    __builtin_memcpy(to + start, &piece, Width);
  }
}

struct Bytes {
  using Element = std::uint8_t;
  static constexpr Tiling tiling = [] {
    Tiling result{lanes};
    for (const int pixels : quad_tiles) result.pixels[result.vectors++] = pixels;
    return result;
  }();

  static void copy(const BytePixels& map, Index pixel, Index count, Element* to) {
    copy_bytes(map.data + pixel * map.pitch, count, static_cast<Element>(map.floor), to);
  }
  static void pad(const BytePixels& map, Index count, Element* to) {
    copy_bytes(nullptr, count, static_cast<Element>(map.zero), to);
  }

  static Index strip_depth(const Operand<Element>& in) {
    return requantisation_vectors + Index{(in.length + 3) / 4} * in.runs_down * in.runs_across;
  }

  template <int Rows, int Vectors>
  [[gnu::noinline, gnu::flatten]] static void tile(const Operand<Element>& in, const Element* const* starts,
                                                   const std::int32_t* strip, Index /*ahead*/,
                                                   int first_channel, Index first_pixel,
                                                   const IntegerStep& step) {
    Ints sums[Rows][Vectors];
    const Element* from[Rows];
    SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
      from[r] = starts[r];
      SNUG_UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] =
          load(strip + vectors(Index{requantisation_vectors} * v));  // the bias
    }
    const std::int32_t* weights = strip + vectors(Index{requantisation_vectors} * Vectors);
    for (int y = 0; y < in.runs_down; ++y) {
      for (int x = 0; x < in.runs_across; ++x) {
        for (Index k = y * in.down + x * in.across, end = k + in.length; k < end; k += 4) {
          decltype(weight_quads(weights)) quads[Vectors];
          SNUG_UNROLL for (int v = 0; v < Vectors; ++v) {
            quads[v] = weight_quads(weights);
            step_on(weights, lanes);
          }
          SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
            const auto inputs = input_quads(from[r] + k);
            SNUG_UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] =
                add_products(sums[r][v], inputs, quads[v]);
          }
        }
      }
    }
    Ints stored[Vectors][Rows];  // apart, or the sums would live in memory throughout
    SNUG_UNROLL for (int r = 0; r < Rows; ++r) {
      SNUG_UNROLL for (int v = 0; v < Vectors; ++v) stored[v][r] = sums[r][v];
    }
    for (int v = 0; v < Vectors; ++v)
      write_sums(step, first_pixel, Rows, first_channel + v * lanes, stored[v],
                 strip + vectors(Index{requantisation_vectors} * v));
  }
};

/// Writes through `step`, which for a separable one stands for its first stage alone.
inline void infer_depthwise(const IntegerStep& step, Range rows, float* scratch) {
  const Axis x = step.geometry.columns;
  const int taps = window_taps(step.geometry);
  auto* sums = reinterpret_cast<Ints*>(scratch);
  const int room = max(x.out, gathered_sums);
  with_stencil<7>(x, [&]<int Taps, int Stride>() {
    int count = 0;
    for_each_window(step, rows, 0, scratch + vectors(room), [&](auto at, int y, const WindowRows& window) {
      const std::int32_t* requantisation = step.depthwise_requantisation + at.at * requantisation_vectors;
      depthwise_row<Taps, Stride>(window, x, step.depthwise + at.at * (1 + taps),
                                  [line = sums + count, bias = load(requantisation)](int column, Vec sum) {
                                    line[column] = to_ints(sum) + bias;
                                  });
      count += x.out;
      if (y + 1 < rows.end && count + x.out <= room) return;
      write_sums(step, Index{y + 1} * x.out - count, count, static_cast<int>(at.at), sums, requantisation);
      count = 0;
    });
  });
}

inline void infer_separable(const IntegerStep& step, Range rows, float* scratch) {
  const int width = step.geometry.columns.out, pitch = (step.inputs + lanes - 1) / lanes * lanes;
  auto* middle = reinterpret_cast<std::uint8_t*>(scratch);
  IntegerStep first = step;
  first.outputs = pitch;
  first.output = {middle - Index{rows.begin} * width * pitch, pitch, 0, step.middle_zero};
  first.residual.data = nullptr;

  infer_depthwise(first, rows, scratch + vectors((pitch / lanes * (rows.end - rows.begin) * width + 3) / 4));
  step_gemm<Bytes>(step, rows, {middle, Index{pitch} * width, pitch, step.inputs});
}

/// An average is a whole number over at most 256, so only a tie comes this near to a half. Ties round away
/// from the signed byte 0.
template <Pooling Kind>
inline void infer_pool(const IntegerStep& step, Range rows, float* scratch) {
  pool_rows<Kind>(step, rows, scratch, [&](Index pixel, auto at, Vec value) {
    const int zero_point = step.input.zero - 128;
    value = value + broadcast(static_cast<float>(zero_point));
    const Vec nudge = if_less(value, zero(), broadcast(-0.501F), broadcast(0.501F));
    write_results(step, pixel, 1, static_cast<int>(at.at),
                  [=](int) { return to_ints(value + nudge) - zero_point; });
  });
}

/// One vector of channels of a pixel, through its ReLU and less its zero point.
inline Ints read_steps(const BytePixels& map, Index pixel, int channel) {
  return at_least(load_bytes(map.data + pixel * map.pitch + channel), every_lane(map.floor)) - map.zero;
}

/// Writes `result(pixel, first channel)` over the output `rows`.
template <class Result>
inline void write_elementwise(const IntegerStep& step, Range rows, const Result& result) {
  const int width = step.geometry.columns.out;
  const Index first = Index{rows.begin} * width;
  for (int channel = 0; channel < step.inputs; channel += lanes)
    write_results(step, first, (rows.end - rows.begin) * width, channel,
                  [=](int i) { return result(first + i, channel); });
}

inline void infer_copy(const IntegerStep& step, Range rows) {
  write_elementwise(step, rows, [input = step.input](Index pixel, int channel) {
    return read_steps(input, pixel, channel);
  });
}

inline void infer_multiply(const IntegerStep& step, Range rows) {
  IntegerStep without_addition = step;
  without_addition.residual.data = nullptr;
  write_elementwise(
      without_addition, rows,
      [input = step.input, gate = step.residual, scale = every_lane(step.scale)](Index pixel, int channel) {
        return requantise(read_steps(input, pixel, channel) * read_steps(gate, pixel, channel), scale);
      });
}

inline void infer_global_average(const IntegerStep& step) {
  const int pixels = step.geometry.rows.in * step.geometry.columns.in;
  const BytePixels input = step.input;
  const Requantisation<Ints> mean = every_lane(step.scale);
  for (int channel = 0; channel < step.inputs; channel += lanes) {
    Ints total = every_lane(-input.zero * pixels);
    for (Index pixel = 0; pixel < pixels; ++pixel)
      total += at_least(load_bytes(input.data + pixel * input.pitch + channel), every_lane(input.floor));
    write_results(step, 0, 1, channel, [&](int) { return requantise(total, mean); });
  }
}

inline void operate(const IntegerStep& step, Range rows, float* scratch) {
  switch (step.kind) {
    case StepKind::pointwise: return step_gemm<Bytes>(step, rows, in_place<Bytes>(step, rows));
    case StepKind::dense:
      return step_gemm<Bytes>(step, rows, stage<Bytes>(step, rows, reinterpret_cast<std::uint8_t*>(scratch)));
    case StepKind::depthwise: return infer_depthwise(step, rows, scratch);
    case StepKind::separable: return infer_separable(step, rows, scratch);
    case StepKind::max_pool: return infer_pool<Pooling::max>(step, rows, scratch);
    case StepKind::average_pool: return infer_pool<Pooling::average>(step, rows, scratch);
    case StepKind::global_average: return infer_global_average(step);
    case StepKind::copy: return infer_copy(step, rows);
    case StepKind::multiply: return infer_multiply(step, rows);
    case StepKind::lookup: __builtin_trap();  // a graph refuses an embedding in int8
  }
}

inline void infer(const IntegerStep& step, Range rows, float* scratch) {
  assert(is_valid_call(step, rows));
  operate(step, rows, scratch);
  if (step.table)
    for_each_output_run(step, rows,
                        [&](std::uint8_t* bytes, int count) { look_up(step.table, bytes, count); });
}

}  // namespace snug::SNUG_TARGET
