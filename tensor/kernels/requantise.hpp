// Requantisation: from the 32-bit sums of the int8 kernels back to bytes, and what follows that in the same
// step.
#pragma once

#include <snug/tensor/kernels/integer_table.hpp>
#include <snug/tensor/kernels/loops.hpp>
#include SNUG_INTEGER_HEADER

namespace snug::SNUG_TARGET {

using FloatLanes = float __attribute__((vector_size(sizeof(Ints))));

inline Vec to_floats(Ints x) { return __builtin_bit_cast(Vec, __builtin_convertvector(x, FloatLanes)); }
/// Rounds towards zero.
inline Ints to_ints(Vec x) { return __builtin_convertvector(__builtin_bit_cast(FloatLanes, x), Ints); }
inline Ints every_lane(int x) { return Ints{} + x; }
inline Ints at_least(Ints x, Ints floor) { return x > floor ? x : floor; }

inline Ints load(const std::int32_t* from) {
  Ints x;
  __builtin_memcpy(&x, from, sizeof x);
  return x;
}

inline Requantisation<Ints> load_requantisation(const std::int32_t* packed) {
  return {load(packed), load(packed + lanes), load(packed + vectors(2)), load(packed + vectors(3)),
          load(packed + vectors(4))};
}

inline Requantisation<Ints> every_lane(const Requantisation<std::int32_t>& r) {
  return {every_lane(r.bias), every_lane(r.value), every_lane(r.left), every_lane(r.right),
          every_lane(r.half)};
}

/// `x` includes the bias. Unless `Signed`, negative results may be a step too high, which a ReLU hides.
template <bool Signed = true>
inline Ints requantise(Ints x, const Requantisation<Ints>& r) {
  const Ints product = high_multiply(x << r.left, r.value), up = product + r.half;
  return (Signed ? (x < 0 ? product + at_least(r.half - 2, every_lane(1)) : up) : up) >> r.right;
}

/// Writes one vector of channels, from `channel` on, of `count` pixels: `result(i)`, which lacks its zero
/// point. `FromZero` skips adding it, for an output whose zero point is the lowest byte.
template <bool FromZero = false, class Result>
inline void write_results(const IntegerStep& step, Index pixel, int count, int channel,
                          const Result& result) {
  const int width = min(lanes, step.outputs - channel), pitch = step.output.pitch;
  const Ints floor = every_lane(step.output.floor), zero_point = every_lane(step.output.zero);
  const auto write = [&, to = step.output.data + pixel * pitch + channel](const auto& value) {
    const auto pixels = [&](int bytes) {
      _Pragma("GCC unroll 2") for (int i = 0; i < count; ++i) store_bytes(
          to + Index{i} * pitch, at_least(FromZero ? value(i) : value(i) + zero_point, floor), bytes);
    };
    width == lanes ? pixels(lanes) : pixels(width);
  };
  if (!step.residual.data) return write(result);

  // The operand with the larger scale has a multiplier of just a half.
  const Addition& addition = step.addition;
  const bool own_is_half = addition.own.value == 1 << 30 && addition.own.right == 1;
  const Requantisation<Ints> finer = every_lane(own_is_half ? addition.other : addition.own),
                             total = every_lane(addition.total);
  const Ints lowest = every_lane(-step.result_zero), highest = lowest + 255;
  write([&, residual = step.residual](int i) {
    const Ints wide = at_least(result(i), lowest), own = wide < highest ? wide : highest;
    const Ints other = at_least(load_bytes(residual.data + (pixel + i) * residual.pitch + channel),
                                every_lane(residual.floor)) -
                       residual.zero;
    return requantise<!FromZero>(
        ((own_is_half ? own : other) << (addition_shift - 1)) + requantise(own_is_half ? other : own, finer),
        total);
  });
}

/// Requantises and writes sums that are in memory and include their bias. One copy of this code serves all
/// tiles.
[[gnu::noinline, gnu::flatten]] inline void write_sums(const IntegerStep& step, Index pixel, int count,
                                                       int channel, const Ints* sums,
                                                       const std::int32_t* packed) {
  const Requantisation<Ints> r = load_requantisation(packed);
  if (step.output.zero != 0)
    return write_results(step, pixel, count, channel, [=](int i) { return requantise(sums[i], r); });
  if (!step.residual.data)
    return write_results<true>(step, pixel, count, channel,
                               [=](int i) { return requantise<false>(sums[i], r); });
  write_results<true>(step, pixel, count, channel, [=](int i) { return requantise(sums[i], r); });
}

/// For the instruction sets that have nothing better.
template <class Count>
inline void look_up(const std::uint8_t* table, std::uint8_t* bytes, Count count) {
  for (Count i = 0; i < count; ++i) bytes[i] = table[bytes[i]];
}

}  // namespace snug::SNUG_TARGET
