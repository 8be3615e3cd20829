// The vector type that this translation unit is compiled for, and the loop shapes that kernels share.
// The build defines SNUG_TARGET (a namespace) and SNUG_TARGET_HEADER (its file in simd/).
//
// Kernels open by asserting their contracts. Only a build with the tests checks them (see
// cmake/kernels.cmake).
#pragma once

#include <cassert>

#include <snug/tensor/kernels/table.hpp>

#include SNUG_TARGET_HEADER

// Tiles are arrays of vectors, which stay in registers only if every loop over them is unrolled.
#define SNUG_UNROLL _Pragma("GCC unroll 32")

namespace snug::SNUG_TARGET {

using namespace kernels;

constexpr int min(int a, int b) { return a < b ? a : b; }
constexpr int max(int a, int b) { return a > b ? a : b; }

/// Floats in `count` vectors.
constexpr Index vectors(Index count) { return count * lanes; }

constexpr bool is_valid(Group group) {
  return group.index >= 0 && group.live_lanes >= 1 && group.live_lanes <= lanes;
}

constexpr bool is_within(Range range, int count) {
  return 0 <= range.begin && range.begin <= range.end && range.end <= count;
}

/// Arrays on the stack hold `max_window` taps. A pad of -1 is a shifted window's.
constexpr bool is_valid(const Axis& a) {
  return a.in >= 1 && a.out >= 1 && a.size >= 1 && a.size <= max_window && a.stride >= 1 && a.dilation >= 1 &&
         a.pad >= -1;
}
constexpr bool is_valid(const Geometry& g) { return is_valid(g.rows) && is_valid(g.columns); }

inline Vec zero() { return broadcast(0); }

inline void fill(float* to, Index count, Vec value) {
  for (Index i = 0; i < count; ++i) store(to + vectors(i), value);
}

/// Moves a pointer that walks through an unrolled tile. ARMv7's vector loads take no offset, but step their
/// pointer for free, so there the compiler is kept from turning the steps into offsets.
template <class Element>
inline void step_on(Element*& pointer, Index count) {
  pointer += count;
#if defined(__arm__) && defined(__ARM_NEON)
  asm("" : "+r"(pointer));
#endif
}

inline Vec load_next(const float*& pointer) {
  const Vec x = load(pointer);
  step_on(pointer, lanes);
  return x;
}

/// For a loaded vector with several uses. On x86, GCC would load it again as an operand of each.
inline Vec in_register(Vec x) {
#if defined(__AVX2__)
  asm("" : "+v"(x.raw));
#endif
  return x;
}

/// `value` in the first `count` lanes and `otherwise` in the rest.
inline Vec keep_first(int count, Vec value, Vec otherwise) {
  static constexpr float lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return if_less(load(lane_numbers), broadcast(static_cast<float>(count)), value, otherwise);
}

/// Calls `body<count>()`, turning a count in [1, Max] into a constant.
template <int Max, class Body>
inline void with_constant(int count, const Body& body) {
  if constexpr (Max > 1) {
    if (count < Max) return with_constant<Max - 1>(count, body);
  }
  body.template operator()<Max>();
}

/// Covers [0, count) with calls of `body<size>(start)`: whole tiles, then one smaller.
template <int Tile, class Body>
inline void for_each_tile(int count, const Body& body) {
  for (int start = 0; start < count; start += Tile) {
    with_constant<Tile>(count - start, [&]<int Size>() { body.template operator()<Size>(start); });
  }
}

struct WholeVector {
  Index at;
  Vec read(const float* array) const { return load(array + at); }
  void write(float* array, Vec value) const { store(array + at, value); }
  static Vec keep(Vec value, Vec /*otherwise*/) { return value; }
};

struct PartVector {
  Index at;
  int count;
  Vec read(const float* array) const { return load_first(array + at, count); }
  void write(float* array, Vec value) const { store_first(array + at, value, count); }
  Vec keep(Vec value, Vec otherwise) const { return keep_first(count, value, otherwise); }
};

/// Covers flat arrays of `count` floats, so that a loop body is written once for whole vectors and the tail.
template <class Body>
inline void for_each_vector(Index count, const Body& body) {
  Index at = 0;
  for (; at + lanes <= count; at += lanes) body(WholeVector{at});
  if (at < count) body(PartVector{at, static_cast<int>(count - at)});
}

}  // namespace snug::SNUG_TARGET
