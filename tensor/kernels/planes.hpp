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
             Index at) { return Function<Kind>::forward(fma(load(values + at), scale, shift)); });
  });
}

/// Calls `body(write)`, where `write(at, g)` takes g back through the activation and stores it.
template <class Body>
inline void with_gradient_writer(const Channel& channel, const Body& body) {
  with_activation(channel.activation, [&]<Activation Kind>() {
    body([values = channel.values, scale = broadcast(channel.scale), shift = broadcast(channel.shift),
          to = channel.gradient, earlier = channel.earlier](Index at, Vec gradient) {
      if (Kind != Activation::none)
        gradient = Function<Kind>::backward(fma(load(values + at), scale, shift), gradient);
      store(to + at, earlier ? gradient + load(earlier + at) : gradient);
    });
  });
}

/// Gives `read(at)`. Spare lanes come out as zero, which keeps them out of every gradient downstream.
inline auto upstream_reader(const Upstream& upstream, int live_lanes) {
  const auto live = [=](float x) { return keep_first(live_lanes, broadcast(x), zero()); };
  return [gain = live(upstream.gain), slope = live(upstream.slope), offset = live(upstream.offset),
          gradient = upstream.gradient, values = upstream.values](Index at) {
    return fma(gain, load(gradient + at), values ? fma(slope, load(values + at), offset) : zero());
  };
}

inline void read_upstream(const Upstream& upstream, Index start, int pixels, int live_lanes, float* to) {
  const auto read = upstream_reader(upstream, live_lanes);
  for (Index at = 0; at < vectors(pixels); at += lanes) store(to + at, read(start + at));
}

/// An output's gradient as a plain plane: in place if nothing is pending, otherwise in `spare`.
inline const float* upstream_plane(const Upstream& upstream, const Geometry& g, Group group, float* spare) {
  const Index start = output_start(g, group);
  if (!upstream.values && upstream.gain == 1) return upstream.gradient + start;
  read_upstream(upstream, start, g.rows.out * g.columns.out, group.live_lanes, spare);
  return spare;
}

struct VecPair {
  Vec a, b;
};

/// The sums of a and of a * b, where `pair(at)` gives both. Short runs in float keep the rounding small.
template <class Pair>
inline Moments sums_of(int pixels, const Pair& pair) {
  constexpr int run = 256, chains = 4;
  Moments sums{};
  for (int start = 0; start < pixels; start += run) {
    Vec first[chains] = {}, second[chains] = {};
    for_each_tile<chains>(min(run, pixels - start), [&]<int Size>(int pixel) {
      SNUG_UNROLL for (int i = 0; i < Size; ++i) {
        const VecPair x = pair(vectors(start + pixel + i));
        first[i] = first[i] + x.a;
        second[i] = fma(x.a, x.b, second[i]);
      }
    });
    sums.first += static_cast<double>(sum((first[0] + first[1]) + (first[2] + first[3])));
    sums.second += static_cast<double>(sum((second[0] + second[1]) + (second[2] + second[3])));
  }
  return sums;
}

/// Sums around one of the values, or a mean far larger than the spread would round the variance away.
inline void add_moments(float* plane, int pixels, int live_lanes, Moments& moments) {
  assert(pixels >= 1 && live_lanes >= 1 && live_lanes <= lanes);
  if (live_lanes < lanes) {
    for (Index at = 0; at < vectors(pixels); at += lanes) {
      store(plane + at, keep_first(live_lanes, load(plane + at), zero()));
    }
  }
  const Vec centre = keep_first(live_lanes, broadcast(plane[0]), zero());
  const Moments centred = sums_of(pixels, [=](Index at) {
    const Vec x = load(plane + at) - centre;
    return VecPair{x, x};
  });
  const double c = plane[0], n = static_cast<double>(pixels) * live_lanes;
  moments.first += centred.first + n * c;
  moments.second += centred.second + (2 * centred.first + n * c) * c;
}

inline void add_gradient_moments(const float* gradient, const float* plane, int pixels, float mean,
                                 Moments& moments) {
  const Moments sums = sums_of(pixels, [=](Index at) {
    return VecPair{load(gradient + at), load(plane + at) - broadcast(mean)};
  });
  moments.first += sums.first;
  moments.second += sums.second;
}

/// For batch norm's backward pass, while what was just written from `start` on is still in the cache.
inline void measure_gradient(const Channel& input, Group group, Index start, int pixels) {
  if (input.gradient_moments)
    add_gradient_moments(input.gradient + start, input.values + start, pixels, input.mean,
                         input.gradient_moments[group.index]);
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
