// From the 32-bit sums of the int8 kernels back to bytes, and what follows that in the same step.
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

inline Ints to_byte_range(Ints x, Ints floor) {
  x = at_least(x, floor);
  return x < 255 ? x : every_lane(255);
}

inline Ints load(const std::int32_t* from) {
  Ints x;
  __builtin_memcpy(&x, from, sizeof x);
  return x;
}

/// Rounds twice, as TFLite Micro and CMSIS-NN do: halves up in the product, then away from zero in the shift.
struct Rescaling {
  explicit Rescaling(const std::int32_t* packed)
      : bias(load(packed)),
        value(load(packed + lanes)),
        left(load(packed + vectors(2))),
        right(load(packed + vectors(3))),
        half(load(packed + vectors(4))) {}
  explicit Rescaling(Multiplier m)
      : bias{},
        value(every_lane(m.value)),
        left(every_lane(most(m.shift, 0))),
        right(every_lane(most(-m.shift, 0))),
        half(every_lane(m.shift < 0 ? 1 << (-m.shift - 1) : 0)) {}

  Ints operator()(Ints sum) const { return rounded((sum + bias) << left); }
  /// Without the bias and the left shift.
  Ints rounded(Ints x) const {
    x = high_multiply(x, value);
    return (x + half + ((x & -right) >> 31)) >> right;
  }

  Ints bias, value, left, right, half;
};

/// Writes one vector of channels, from `channel` on, of `count` pixels: `result(i)`, which lacks its zero
/// point.
template <class Result>
inline void write_results(const IntegerStep& step, Index pixel, int count, int channel,
                          const Result& result) {
  const int width = least(lanes, step.outputs - channel), pitch = step.output.pitch;
  const Ints floor = every_lane(step.output.floor), zero_point = every_lane(step.result_zero);
  const auto write = [&, to = step.output.data + pixel * pitch + channel,
                      table = step.table](const auto& value) {
    for (int i = 0; i < count; ++i) {
      const Ints byte = to_byte_range(value(i), floor);
      store_bytes(to + Index{i} * pitch, table ? look_up(table, byte) : byte, width);
    }
  };
  if (!step.residual.data) return write([&](int i) { return result(i) + zero_point; });

  const Rescaling own(step.addition.own), other(step.addition.other), total(step.addition.total);
  write([&, residual = step.residual, sum_zero = step.output.zero](int i) {
    const Ints a = to_byte_range(result(i) + zero_point, Ints{}) - zero_point;
    const Ints b = at_least(load_bytes(residual.data + (pixel + i) * residual.pitch + channel),
                            every_lane(residual.floor)) -
                   residual.zero;
    return total.rounded(own.rounded(a << addition_shift) + other.rounded(b << addition_shift)) + sum_zero;
  });
}

/// The same for sums in memory. One copy of it serves all tiles.
[[gnu::noinline, gnu::flatten]] inline void write_sums(const IntegerStep& step, Index pixel, int count,
                                                       int channel, const Ints* sums,
                                                       const std::int32_t* rescaling) {
  write_results(step, pixel, count, channel,
                [=, rescale = Rescaling(rescaling)](int i) { return rescale(sums[i]); });
}

}  // namespace snug::SNUG_TARGET
