// Reading planes through a pending batch norm and activation, writing their gradients, and their statistics.
#pragma once

#include <snug/tensor/kernels/activations.hpp>

namespace snug::SNUG_TARGET {

inline Index input_start(const Geometry& g, Group group) {
  return vectors(g.rows.in) * g.columns.in * group.index;
}
inline Index output_start(const Geometry& g, Group group) {
  return vectors(g.rows.out) * g.columns.out * group.index;
}

/// Calls `body(read)`, where `read(at)` is the channel's activated value at that offset in floats.
template <class Body>
inline void with_reader(const Channel& channel, const Body& body) {
  with_activation(channel.activation, [&]<Activation Kind>() {
    body([values = channel.values, scale = broadcast(channel.scale), shift = broadcast(channel.shift)](
             Index at) { return activated<Kind>(fma(load(values + at), scale, shift)); });
  });
}

/// Calls `body(write)`, where `write(at, g)` takes g back through the activation and stores it.
template <class Body>
inline void with_gradient_writer(const Channel& channel, const Body& body) {
  with_activation(channel.activation, [&]<Activation Kind>() {
    body([values = channel.values, scale = broadcast(channel.scale), shift = broadcast(channel.shift),
          to = channel.gradient, earlier = channel.earlier](Index at, Vec gradient) {
      if constexpr (Kind != Activation::none)
        gradient = through<Kind>(fma(load(values + at), scale, shift), gradient);
      store(to + at, earlier ? gradient + load(earlier + at) : gradient);
    });
  });
}

/// Spare lanes come out as zero, which keeps them out of every gradient downstream.
inline void read_upstream(const Upstream& upstream, Index start, int pixels, int live_lanes, float* to) {
  const auto live = [=](float x) { return keep_first(live_lanes, broadcast(x), zero()); };
  const Vec gain = live(upstream.gain), slope = live(upstream.slope), offset = live(upstream.offset);
  const float* gradient = upstream.gradient + start;
  const float* values = upstream.values ? upstream.values + start : nullptr;
  for (Index at = 0; at < vectors(pixels); at += lanes) {
    store(to + at, fma(gain, load(gradient + at), values ? fma(slope, load(values + at), offset) : zero()));
  }
}

/// An output's gradient as a plain plane: in place if nothing is pending, otherwise in `spare`.
inline const float* upstream_plane(const Upstream& upstream, const Geometry& g, Group group, float* spare) {
  const Index start = output_start(g, group);
  if (!upstream.values && upstream.gain == 1) return upstream.gradient + start;
  read_upstream(upstream, start, g.rows.out * g.columns.out, group.live_lanes, spare);
  return spare;
}

/// Adds the sums of a and a * (b - centre). Short runs in float keep the rounding small on any plane.
inline void add_sums(const float* a, const float* b, int pixels, Vec centre, Moments& moments) {
  constexpr int run = 256, chains = 4;
  for (int start = 0; start < pixels; start += run) {
    Vec first[chains] = {}, second[chains] = {};
    for_each_tile<chains>(least(run, pixels - start), [&]<int Size>(int pixel) {
      SNUG_UNROLL for (int i = 0; i < Size; ++i) {
        const Index at = vectors(start + pixel + i);
        first[i] = first[i] + load(a + at);
        second[i] = fma(load(a + at), load(b + at) - centre, second[i]);
      }
    });
    moments.first += static_cast<double>(sum((first[0] + first[1]) + (first[2] + first[3])));
    moments.second += static_cast<double>(sum((second[0] + second[1]) + (second[2] + second[3])));
  }
}

inline void add_moments(float* plane, int pixels, int live_lanes, Moments& moments) {
  if (live_lanes < lanes) {
    for (Index at = 0; at < vectors(pixels); at += lanes) {
      store(plane + at, keep_first(live_lanes, load(plane + at), zero()));
    }
  }
  add_sums(plane, plane, pixels, zero(), moments);
}

inline void add_gradient_moments(const float* gradient, const float* plane, int pixels, float mean,
                                 Moments& moments) {
  add_sums(gradient, plane, pixels, broadcast(mean), moments);
}

inline void plane_mean(const Channel& input, Group group, int pixels, float* means) {
  const Index start = vectors(pixels) * group.index;
  with_reader(input, [=](auto read) {
    Vec total = zero();
    for (int pixel = 0; pixel < pixels; ++pixel) total = total + read(start + vectors(pixel));
    store_first(means, total / broadcast(static_cast<float>(pixels)), group.live_lanes);
  });
}

inline void plane_mean_backward(const Channel& input, Group group, int pixels, const float* gradient) {
  const Index start = vectors(pixels) * group.index;
  const Vec share = load_first(gradient, group.live_lanes) / broadcast(static_cast<float>(pixels));
  with_gradient_writer(input, [=](auto write) {
    for (int pixel = 0; pixel < pixels; ++pixel) write(start + vectors(pixel), share);
  });
}

}  // namespace snug::SNUG_TARGET
