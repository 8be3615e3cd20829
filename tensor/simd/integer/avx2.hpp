// Integer vectors for AVX2. portable.hpp documents the interface.
#pragma once

#include <cstdint>

#include <immintrin.h>

namespace snug::avx2 {

using Ints = int __attribute__((vector_size(32)));

inline __m256i raw(Ints x) { return __builtin_bit_cast(__m256i, x); }
inline Ints ints(__m256i x) { return __builtin_bit_cast(Ints, x); }

inline Ints load_bytes(const std::uint8_t* from) { return ints(_mm256_cvtepu8_epi32(_mm_loadu_si64(from))); }

inline void store_bytes(std::uint8_t* to, Ints x, int count) {
  const __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128(raw(x)), _mm256_extracti128_si256(raw(x), 1));
  long long bytes = _mm_cvtsi128_si64(_mm_packus_epi16(shorts, shorts));
  if (count == lanes) return static_cast<void>(__builtin_memcpy(to, &bytes, sizeof bytes));
  for (int lane = 0; lane < count; ++lane, bytes >>= 8) to[lane] = static_cast<std::uint8_t>(bytes);
}

inline Ints high_multiply(Ints x, Ints m) {
  const __m256i even = _mm256_mul_epi32(raw(x), raw(m));
  const __m256i odd = _mm256_mul_epi32(_mm256_srli_epi64(raw(x), 32), _mm256_srli_epi64(raw(m), 32));
  return ints(_mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA));
}

constexpr int input_offset = 0;
constexpr int quad_tiles[] = {8, 4};

/// As 16-bit numbers: the instruction for bytes saturates.
struct Quads {
  __m256i even, odd;
};

inline Quads input_quads(const std::uint8_t* from) {
  const __m256i word = _mm256_broadcastd_epi32(_mm_loadu_si32(from));
  return {word & _mm256_set1_epi16(255), _mm256_srli_epi16(word, 8)};
}

inline Quads weight_quads(const std::int32_t* from) {
  const __m256i words = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
  return {_mm256_srai_epi16(_mm256_slli_epi16(words, 8), 8), _mm256_srai_epi16(words, 8)};
}

inline Ints add_products(Ints sum, Quads inputs, Quads weights) {
  return sum + (ints(_mm256_madd_epi16(inputs.even, weights.even)) +
                ints(_mm256_madd_epi16(inputs.odd, weights.odd)));
}

}  // namespace snug::avx2
