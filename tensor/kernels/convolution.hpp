// Dense, pointwise, depthwise and fused separable convolution of one group of samples.
#pragma once

#include <snug/tensor/kernels/patches.hpp>
#include <snug/tensor/kernels/product.hpp>
#include <snug/tensor/kernels/winograd.hpp>

namespace snug::SNUG_TARGET {

/// Floats between scratch planes: an odd number of four-vector strips, so that they spread over the cache.
inline Index staging_pitch(int pixels) { return vectors(((pixels + 3) / 4 | 1) * Index{4}); }

/// Input channels to gather at once, to make a matrix of about `rows` rows.
inline int channels_per_panel(const Geometry& g, int rows) { return most(1, rows / window_taps(g)); }

/// Output planes, from the first pixel of a band of rows.
struct Band {
  Range rows;
  int pixels;
  float* output;
  Index channel_stride;
  Moments* moments;

  void announce(Lookahead& ahead, int channels, int first_pixel) const {
    for (int c = 0; c < channels; ++c) ahead.add(output + c * channel_stride, vectors(first_pixel));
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
    const int pixels = least(block_pixels, band.pixels - first);
    Lookahead ahead(vectors(block_pixels));
    band.announce(ahead, layer.outputs, first + block_pixels);
    product(layer,
            {layer.outputs, pixels * lanes, layer.inputs, layer.weights, layer.inputs, 1,
             staged + vectors(first), pitch, band.output + vectors(first), band.channel_stride, false},
            ahead);
    band.measure({0, layer.outputs}, first, pixels, group);
  }
}

/// Adds the input that the block at `first_pixel` is the first to read. That is one run only without a
/// stride.
inline void announce_inputs(Lookahead& ahead, const Convolution& layer, Group group, Range channels,
                            int first_pixel) {
  const Geometry& g = layer.geometry;
  if (g.rows.stride > 1 || g.columns.stride > 1) return;
  const Index offset =
      input_start(g, group) + vectors(first_pixel + (reach(g.rows) - 1 - g.rows.pad) * g.columns.in);
  for (int c = channels.begin; c < channels.end; ++c) {
    ahead.add(layer.input[c].values, offset);
    ahead.add(layer.input[c].gradient, offset);
  }
}

/// With a stride, a block's inputs would overflow the cache. So each panel fetches those of the next:
/// `channels`.
inline void announce_strided(Lookahead& ahead, const Convolution& layer, Group group, Range channels,
                             int first_pixel, int pixels) {
  const Geometry& g = layer.geometry;
  if (g.rows.stride == 1 || g.rows.size < g.rows.stride) return;
  const Range under = pixels_under(g, first_pixel, pixels);
  const Index begin = input_start(g, group) + vectors(under.begin),
              end = input_start(g, group) + vectors(under.end);
  for (int c = channels.end - 1; c >= channels.begin; --c) {
    ahead.add(layer.input[c].gradient, begin, end);
    ahead.add(layer.input[c].values, begin, end);
  }
}

inline void convolve_dense(const Convolution& layer, Group group, const Band& band) {
  const Geometry& g = layer.geometry;
  const int taps = window_taps(g), chunk = channels_per_panel(g, 48);
  float* panel = scratch(block_pitch * chunk * taps);
  for (int first = 0; first < band.pixels; first += block_pixels) {
    const int pixels = least(block_pixels, band.pixels - first);
    const int in_plane = band.rows.begin * g.columns.out + first;
    const Patches patches(g, group, in_plane, pixels);
    Lookahead ahead(vectors(block_pixels));
    announce_inputs(ahead, layer, group, {0, layer.inputs}, in_plane + block_pixels);
    band.announce(ahead, layer.outputs, first + block_pixels);
    for (int c = 0; c < layer.inputs; c += chunk) {
      const int channels = least(chunk, layer.inputs - c);
      for (int i = 0; i < channels; ++i) patches.gather(layer.input[c + i], panel + block_pitch * i * taps);
      announce_strided(ahead, layer, group, {c + channels, least(c + 2 * chunk, layer.inputs)}, in_plane,
                       pixels);
      product(layer,
              {layer.outputs, pixels * lanes, channels * taps, layer.weights + Index{c} * taps,
               Index{layer.inputs} * taps, 1, panel, block_pitch, band.output + vectors(first),
               band.channel_stride, c > 0},
              ahead);
    }
    band.measure({0, layer.outputs}, first, pixels, group);
  }
}

inline void convolve(const Convolution& layer, Group group, Range rows, float* output, Index channel_stride,
                     Moments* moments) {
  const int width = layer.geometry.columns.out;
  float* first = output + output_start(layer.geometry, group) + vectors(rows.begin) * width;
  const Band band{rows, (rows.end - rows.begin) * width, first, channel_stride, moments};
  if (!layer.weights) return convolve_depthwise(layer, group, band);
  if (layer.depthwise) return convolve_separable(layer, group, band);
  if (!layer.winograd) return convolve_dense(layer, group, band);
  convolve_winograd(layer, group, rows, output, channel_stride);
  band.measure({0, layer.outputs}, 0, band.pixels, group);
}

/// Calls `body(first_pixel, pixels, gradient, ahead)` with each block of the output's gradient,
/// [outputs][pixels].
template <class Body>
inline void for_each_gradient_block(const Convolution& layer, Group group, const Upstream* upstream,
                                    float* memory, const Body& body) {
  const int all = layer.geometry.rows.out * layer.geometry.columns.out;
  for (int first = 0; first < all; first += block_pixels) {
    const int pixels = least(block_pixels, all - first);
    const Index start = output_start(layer.geometry, group) + vectors(first);
    Lookahead ahead(vectors(block_pixels));
    for (int o = 0; o < layer.outputs; ++o) {
      read_upstream(upstream[o], start, pixels, group.live_lanes, memory + o * block_pitch);
      ahead.add(upstream[o].gradient, start + vectors(block_pixels));
      ahead.add(upstream[o].values, start + vectors(block_pixels));
    }
    body(first, pixels, Panel{memory, block_pitch, layer.outputs}, ahead);
  }
}

constexpr int backward_panel_rows = 12;  // of a block: they stay in the first-level cache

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
      layer, group, upstream, block, [&](int first, int pixels, Panel dy, Lookahead& ahead) {
        for (int c = channels.begin; c < channels.end; c += backward_panel_rows) {
          const Panel x{staged(c) + vectors(first), pitch, least(backward_panel_rows, channels.end - c)};
          product_backward(layer, dy, x, pixels, layer.weights + c, weight_gradient + c, layer.inputs, true,
                           ahead);
        }
      });
  RowRing ring(g, Sweep::backward, 0, ring_memory);
  for (int c = channels.begin; c < channels.end; ++c) {
    depthwise_plane_backward(layer, c, group, ring, staged(c), depthwise_gradient);
  }
}

inline void dense_backward(const Convolution& layer, Group group, Range channels, const Upstream* upstream,
                           float* weight_gradient) {
  const Geometry& g = layer.geometry;
  const int taps = window_taps(g), chunk = taps == 1 ? backward_panel_rows : channels_per_panel(g, 36);
  float* block = scratch(block_pitch * (layer.outputs + chunk * taps));
  float* panel = block + block_pitch * layer.outputs;
  const bool wants_input = wants_gradient(layer, channels);
  GradientStart started(g, group);
  for_each_gradient_block(
      layer, group, upstream, block, [&](int first, int pixels, Panel dy, Lookahead& ahead) {
        const Patches patches(g, group, first, pixels);
        announce_inputs(ahead, layer, group, channels, first + block_pixels);
        started.move_to(first, pixels);
        for (int c = channels.begin; c < channels.end; c += chunk) {
          const int count = least(chunk, channels.end - c);
          const Index column = Index{c} * taps;
          for (int i = 0; i < count; ++i) patches.gather(layer.input[c + i], panel + block_pitch * i * taps);
          announce_strided(ahead, layer, group, {c + count, least(c + 2 * chunk, channels.end)}, first,
                           pixels);
          product_backward(layer, dy, {panel, block_pitch, count * taps}, pixels, layer.weights + column,
                           weight_gradient + column, Index{layer.inputs} * taps, wants_input, ahead);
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
  if (!layer.weights) return depthwise_backward(layer, group, channels, upstream, depthwise_gradient);
  if (layer.winograd) return winograd_backward(layer, group, channels, upstream, weight_gradient);
  if (!layer.depthwise) return dense_backward(layer, group, channels, upstream, weight_gradient);
  separable_backward(layer, group, channels, upstream, depthwise_gradient, weight_gradient);
}

}  // namespace snug::SNUG_TARGET
