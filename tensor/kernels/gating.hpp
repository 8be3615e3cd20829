// The elementwise product of two maps, as in squeeze-and-excitation and dropout.
#pragma once

#include <snug/tensor/kernels/planes.hpp>

namespace snug::SNUG_TARGET {

/// Where a group's plane of a gate starts, and the floats from one of its pixels to the next.
struct GateLayout {
  GateLayout(const Gate& gate, Group group, int pixels)
      : start(vectors(gate.broadcast ? 1 : pixels) * group.index), step(gate.broadcast ? 0 : lanes) {}

  Index start, step;
};

inline void multiply_plane(const Channel& input, const Gate& gate, Group group, int pixels, float* plane) {
  assert(input.values && gate.values && is_valid(group));
  const GateLayout layout(gate, group, pixels);
  const Index start = vectors(pixels) * group.index;
  with_reader(input, [=, factors = gate.values + layout.start](auto read) {
    for (Index pixel = 0; pixel < pixels; ++pixel)
      store(plane + vectors(pixel), read(start + vectors(pixel)) * load(factors + pixel * layout.step));
  });
}

/// With dy the product's gradient: d input = dy * gate, and d gate = dy * input, summed over the pixels that
/// share it.
inline void multiply_plane_backward(const Channel& input, const Gate& gate, Group group, int pixels,
                                    const Upstream& upstream) {
  assert(input.values && gate.values && is_valid(group));
  const GateLayout layout(gate, group, pixels);
  const Index start = vectors(pixels) * group.index;
  float* dy = scratch(vectors(pixels));
  read_upstream(upstream, start, pixels, group.live_lanes, dy);
  if (gate.gradient) {
    with_reader(input, [=, to = gate.gradient + layout.start, sums = gate.broadcast](auto read) {
      Vec total = zero();
      for (Index at = 0; at < vectors(pixels); at += lanes) {
        total = fma(load(dy + at), read(start + at), sums ? total : zero());
        store(sums ? to : to + at, total);
      }
    });
  }
  if (!input.gradient) return;
  with_gradient_writer(input, [=, factors = gate.values + layout.start](auto write) {
    for (Index pixel = 0; pixel < pixels; ++pixel)
      write(start + vectors(pixel), load(dy + vectors(pixel)) * load(factors + pixel * layout.step));
  });
}

}  // namespace snug::SNUG_TARGET
