// Dense, pointwise, depthwise and fused separable convolution of one group of samples.
#pragma once

#include <snug/tensor/kernels/gemm.hpp>
#include <snug/tensor/kernels/im2col.hpp>
#include <snug/tensor/kernels/winograd.hpp>

namespace snug::SNUG_TARGET {

/// Floats between scratch planes: an odd number of four-vector strips, so that they spread over the cache.
inline Index staging_pitch(int pixels) { return vectors(((pixels + 3) / 4 | 1) * Index{4}); }

/// Rows of im2col's matrix in one panel, few enough to stay in the first-level cache. The backward pass holds
/// the output's gradient there too; with a window it takes more rows, to have several channels of nine taps.
constexpr int forward_panel_rows = 48, backward_panel_rows = 12, backward_window_rows = 36;

/// The input channels that make a panel of about `rows` rows.
inline int channels_per_panel(const Geometry& g, int rows) { return max(1, rows / window_taps(g)); }

/// Output planes, from the first pixel of a band of rows.
struct Band {
  Range rows;
  int pixels;
  float* output;
  Index channel_stride;
  Moments* moments;

  void prefetch_outputs(Prefetcher& prefetcher, int channels, int first_pixel) const {
    for (int c = 0; c < channels; ++c) prefetcher.add(output + c * channel_stride, vectors(first_pixel));
  }

  /// Batch norm's statistics, taken while what was just written is still in the cache.
  void measure(Range channels, int first_pixel, int count, Group group) const {
    for (int c = channels.begin; moments && c < channels.end; ++c) {
      add_moments(output + c * channel_stride + vectors(first_pixel), count, group.live_lanes, moments[c]);
    }
  }
};

inline void convolve_depthwise(const Convolution& layer, Group group, const Band& band) {
  RowRing ring(layer.geometry, Sweep::forward, 0, scratch(RowRing::floats(layer.geometry)));
  for (int c = 0; c < layer.inputs; ++c) {
    depthwise_plane(layer, c, group, band.rows, ring, band.output + c * band.channel_stride);
    band.measure({c, c + 1}, 0, band.pixels, group);
  }
}

/// The depthwise result lives only in scratch, one band at a time.
inline void convolve_separable(const Convolution& layer, Group group, const Band& band) {
  const Index pitch = staging_pitch(band.pixels), staged_floats = pitch * layer.inputs;
  float* staged = scratch(staged_floats + RowRing::floats(layer.geometry));
  RowRing ring(layer.geometry, Sweep::forward, 0, staged + staged_floats);
  for (int c = 0; c < layer.inputs; ++c)
    depthwise_plane(layer, c, group, band.rows, ring, staged + c * pitch);
  for (int first = 0; first < band.pixels; first += block_pixels) {
    const int pixels = min(block_pixels, band.pixels - first);
    Prefetcher prefetcher(vectors(block_pixels));
    band.prefetch_outputs(prefetcher, layer.outputs, first + block_pixels);
    gemm(layer,
         {.rows = layer.outputs,
          .columns = pixels * lanes,
          .depth = layer.inputs,
          .a = layer.weights,
          .a_row = layer.inputs,
          .a_step = 1,
          .b = staged + vectors(first),
          .b_row = pitch,
          .c = band.output + vectors(first),
          .c_row = band.channel_stride},
         prefetcher);
    band.measure({0, layer.outputs}, first, pixels, group);
  }
}

/// Queues the input pixels that the block at `first_pixel` is the first to read. Only without a stride are
/// they one run.
inline void prefetch_inputs(Prefetcher& prefetcher, const Convolution& layer, Group group, Range channels,
                            int first_pixel) {
  const Geometry& g = layer.geometry;
  if (g.rows.stride > 1 || g.columns.stride > 1) return;
  const Index offset =
      input_start(g, group) + vectors(first_pixel + (reach(g.rows) - 1 - g.rows.pad) * g.columns.in);
  for (int c = channels.begin; c < channels.end; ++c) {
    prefetcher.add(layer.input[c].values, offset);
    prefetcher.add(layer.input[c].gradient, offset);
  }
}

/// With a stride, the inputs of a whole block would overflow the cache. So each panel prefetches only the
/// next panel's input `channels`.
inline void prefetch_strided(Prefetcher& prefetcher, const Convolution& layer, Group group, Range channels,
                             int first_pixel, int pixels) {
  const Geometry& g = layer.geometry;
  if (g.rows.stride == 1 || g.rows.size < g.rows.stride) return;
  const Range under = pixels_under(g, first_pixel, pixels);
  const Index begin = input_start(g, group) + vectors(under.begin),
              end = input_start(g, group) + vectors(under.end);
  for (int c = channels.end - 1; c >= channels.begin; --c) {
    prefetcher.add(layer.input[c].gradient, begin, end);
    prefetcher.add(layer.input[c].values, begin, end);
  }
}

/// Convolution as im2col and GEMM:
///
///   output[outputs][pixels] = weights[outputs][inputs x taps] * columns[inputs x taps][pixels]
///
/// where column p holds the input values under the window of output pixel p. That matrix is never whole: each
/// GEMM gets a panel of it, a block of pixels by a few input channels, which stays in the first-level cache.
inline void convolve_dense(const Convolution& layer, Group group, const Band& band) {
  const Geometry& g = layer.geometry;
  const int taps = window_taps(g), chunk = channels_per_panel(g, forward_panel_rows);
  float* panel = scratch(block_pitch * chunk * taps);
  for (int first = 0; first < band.pixels; first += block_pixels) {
    const int pixels = min(block_pixels, band.pixels - first);
    const int in_plane = band.rows.begin * g.columns.out + first;
    const Im2col patches(g, group, in_plane, pixels);
    Prefetcher prefetcher(vectors(block_pixels));
    prefetch_inputs(prefetcher, layer, group, {0, layer.inputs}, in_plane + block_pixels);
    band.prefetch_outputs(prefetcher, layer.outputs, first + block_pixels);
    for (int c = 0; c < layer.inputs; c += chunk) {
      const int channels = min(chunk, layer.inputs - c);
      for (int i = 0; i < channels; ++i) patches.gather(layer.input[c + i], panel + block_pitch * i * taps);
      prefetch_strided(prefetcher, layer, group, {c + channels, min(c + 2 * chunk, layer.inputs)}, in_plane,
                       pixels);
      gemm(layer,
           {.rows = layer.outputs,
            .columns = pixels * lanes,
            .depth = channels * taps,
            .a = layer.weights + Index{c} * taps,
            .a_row = Index{layer.inputs} * taps,
            .a_step = 1,
            .b = panel,
            .b_row = block_pitch,
            .c = band.output + vectors(first),
            .c_row = band.channel_stride,
            .accumulate = c > 0},
           prefetcher);
    }
    band.measure({0, layer.outputs}, first, pixels, group);
  }
}

inline bool is_valid(const Convolution& layer) {
  return is_valid(layer.geometry) && layer.input &&
         (layer.weights || (layer.depthwise && layer.inputs == layer.outputs));
}

inline void convolve(const Convolution& layer, Group group, Range rows, float* output, Index channel_stride,
                     Moments* moments) {
  assert(is_valid(layer) && is_valid(group) && is_within(rows, layer.geometry.rows.out));
  const int width = layer.geometry.columns.out;
  float* first = output + output_start(layer.geometry, group) + vectors(rows.begin) * width;
  const Band band{.rows = rows,
                  .pixels = (rows.end - rows.begin) * width,
                  .output = first,
                  .channel_stride = channel_stride,
                  .moments = moments};
  if (!layer.weights) return convolve_depthwise(layer, group, band);
  if (layer.depthwise) return convolve_separable(layer, group, band);
  if (!layer.winograd) return convolve_dense(layer, group, band);
  convolve_winograd(layer, group, rows, output, channel_stride);
  band.measure({0, layer.outputs}, 0, band.pixels, group);
}

/// Calls `body(first_pixel, pixels, gradient, prefetcher)` with each block of the output's gradient,
/// [outputs][pixels].
template <class Body>
inline void for_each_gradient_block(const Convolution& layer, Group group, const Upstream* upstream,
                                    float* memory, const Body& body) {
  const int all = layer.geometry.rows.out * layer.geometry.columns.out;
  for (int first = 0; first < all; first += block_pixels) {
    const int pixels = min(block_pixels, all - first);
    const Index start = output_start(layer.geometry, group) + vectors(first);
    Prefetcher prefetcher(vectors(block_pixels));
    for (int o = 0; o < layer.outputs; ++o) {
      read_upstream(upstream[o], start, pixels, group.live_lanes, memory + o * block_pitch);
      prefetcher.add(upstream[o].gradient, start + vectors(block_pixels));
      prefetcher.add(upstream[o].values, start + vectors(block_pixels));
    }
    body(first, pixels, Panel{memory, block_pitch, layer.outputs}, prefetcher);
  }
}

inline void depthwise_backward(const Convolution& layer, Group group, Range channels,
                               const Upstream* upstream, float* depthwise_gradient) {
  const Geometry& g = layer.geometry;
  const Index plane = vectors(g.rows.out) * g.columns.out;
  float* spare = scratch(plane + RowRing::floats(g));
  RowRing ring(g, Sweep::backward, 0, spare + plane);
  for (int c = channels.begin; c < channels.end; ++c) {
    depthwise_plane_backward(layer, c, group, ring, upstream_plane(upstream[c], g, group, spare),
                             depthwise_gradient);
  }
}

/// Computes the depthwise result again, which is cheaper than a trip to memory and back.
inline void separable_backward(const Convolution& layer, Group group, Range channels,
                               const Upstream* upstream, float* depthwise_gradient, float* weight_gradient) {
  const Geometry& g = layer.geometry;
  const Index pitch = staging_pitch(g.rows.out * g.columns.out), block_floats = block_pitch * layer.outputs;
  float* block = scratch(block_floats + RowRing::floats(g) + pitch * (channels.end - channels.begin));
  float* ring_memory = block + block_floats;
  const auto staged = [&, base = ring_memory + RowRing::floats(g)](int c) {
    return base + (c - channels.begin) * pitch;
  };

  RowRing forward_ring(g, Sweep::forward, 0, ring_memory);
  for (int c = channels.begin; c < channels.end; ++c) {
    depthwise_plane(layer, c, group, {0, g.rows.out}, forward_ring, staged(c));
  }
  for_each_gradient_block(
      layer, group, upstream, block, [&](int first, int pixels, Panel dy, Prefetcher& prefetcher) {
        for (int c = channels.begin; c < channels.end; c += backward_panel_rows) {
          const Panel x{staged(c) + vectors(first), pitch, min(backward_panel_rows, channels.end - c)};
          gemm_backward(layer, dy, x, pixels, layer.weights + c, weight_gradient + c, layer.inputs, true,
                        prefetcher);
        }
      });
  RowRing ring(g, Sweep::backward, 0, ring_memory);
  for (int c = channels.begin; c < channels.end; ++c) {
    depthwise_plane_backward(layer, c, group, ring, staged(c), depthwise_gradient);
  }
}

/// For each panel of im2col's matrix x, two GEMMs: dW += dy x^T and dx = W^T dy. col2im then adds dx to the
/// pixels that it came from.
inline void dense_backward(const Convolution& layer, Group group, Range channels, const Upstream* upstream,
                           float* weight_gradient) {
  const Geometry& g = layer.geometry;
  const int taps = window_taps(g),
            chunk = taps == 1 ? backward_panel_rows : channels_per_panel(g, backward_window_rows);
  float* block = scratch(block_pitch * (layer.outputs + chunk * taps));
  float* panel = block + block_pitch * layer.outputs;
  const bool wants_input = wants_gradient(layer, channels);
  GradientStart started(g, group);
  for_each_gradient_block(
      layer, group, upstream, block, [&](int first, int pixels, Panel dy, Prefetcher& prefetcher) {
        const Im2col patches(g, group, first, pixels);
        prefetch_inputs(prefetcher, layer, group, channels, first + block_pixels);
        started.move_to(first, pixels);
        for (int c = channels.begin; c < channels.end; c += chunk) {
          const int count = min(chunk, channels.end - c);
          const Index column = Index{c} * taps;
          for (int i = 0; i < count; ++i) patches.gather(layer.input[c + i], panel + block_pitch * i * taps);
          prefetch_strided(prefetcher, layer, group, {c + count, min(c + 2 * chunk, channels.end)}, first,
                           pixels);
          gemm_backward(layer, dy, {panel, block_pitch, count * taps}, pixels, layer.weights + column,
                        weight_gradient + column, Index{layer.inputs} * taps, wants_input, prefetcher);
          for (int i = 0; i < count; ++i) {
            const Channel& input = layer.input[c + i];
            if (!input.gradient) continue;
            patches.scatter(panel + block_pitch * i * taps, started(input));
            if (is_pointwise(g))
              measure_gradient(input, group, input_start(g, group) + vectors(first), pixels);
          }
        }
      });
}

inline void convolve_backward(const Convolution& layer, Group group, Range channels, const Upstream* upstream,
                              float* depthwise_gradient, float* weight_gradient) {
  assert(is_valid(layer) && is_valid(group) && is_within(channels, layer.inputs));
  assert((depthwise_gradient || !layer.depthwise) && (weight_gradient || !layer.weights));
  if (!layer.weights) return depthwise_backward(layer, group, channels, upstream, depthwise_gradient);
  if (layer.winograd) return winograd_backward(layer, group, channels, upstream, weight_gradient);
  if (!layer.depthwise) return dense_backward(layer, group, channels, upstream, weight_gradient);
  separable_backward(layer, group, channels, upstream, depthwise_gradient, weight_gradient);
}

}  // namespace snug::SNUG_TARGET
