// Integer vectors for NEON without the dot-product instructions, which a Cortex-A53 lacks. portable.hpp
// documents the interface.
#pragma once

#include <cstdint>

#include <arm_neon.h>

namespace snug::neon {

using Ints = int __attribute__((vector_size(16)));

inline int32x4_t raw(Ints x) { return __builtin_bit_cast(int32x4_t, x); }
inline Ints ints(int32x4_t x) { return __builtin_bit_cast(Ints, x); }

inline uint8x8_t repeated_word(const std::uint8_t* from) {
  std::uint32_t word;
  __builtin_memcpy(&word, from, sizeof word);
  return vreinterpret_u8_u32(vdup_n_u32(word));
}

inline Ints load_bytes(const std::uint8_t* from) {
  return ints(vreinterpretq_s32_u32(vmovl_u16(vget_low_u16(vmovl_u8(repeated_word(from))))));
}

inline void store_bytes(std::uint8_t* to, Ints x, int count) {
  const int16x4_t shorts = vqmovn_s32(raw(x));
  std::uint32_t bytes = vget_lane_u32(vreinterpret_u32_u8(vqmovun_s16(vcombine_s16(shorts, shorts))), 0);
  if (count == lanes) return static_cast<void>(__builtin_memcpy(to, &bytes, sizeof bytes));
  for (int lane = 0; lane < count; ++lane, bytes >>= 8) to[lane] = static_cast<std::uint8_t>(bytes);
}

inline Ints high_multiply(Ints x, Ints m) { return ints(vqdmulhq_s32(raw(x), raw(m))) >> 1; }

constexpr int input_offset = 128;  // NEON multiplies only bytes of like sign
#if defined(__aarch64__)
constexpr int quad_tiles[] = {8, 6, 5, 4};
#else
constexpr int quad_tiles[] = {6, 4};
#endif

/// Each lane's first two bytes, and its last two.
struct Quads {
  int8x8_t first, second;
};

inline Quads input_quads(const std::uint8_t* from) {
  const int16x4x2_t pairs = vld2_dup_s16(reinterpret_cast<const std::int16_t*>(from));
  const auto as_signed = [](int16x4_t x) { return veor_s8(vreinterpret_s8_s16(x), vdup_n_s8(-128)); };
  return {as_signed(pairs.val[0]), as_signed(pairs.val[1])};
}

inline Quads weight_quads(const std::int32_t* from) {
  const int16x4x2_t pairs = vld2_s16(reinterpret_cast<const std::int16_t*>(from));
  return {vreinterpret_s8_s16(pairs.val[0]), vreinterpret_s8_s16(pairs.val[1])};
}

/// Two products fit 16 bits, since no weight is -128.
inline Ints add_products(Ints sum, Quads inputs, Quads weights) {
  return ints(
      vpadalq_s16(raw(sum), vmlal_s8(vmull_s8(inputs.first, weights.first), inputs.second, weights.second)));
}

}  // namespace snug::neon
