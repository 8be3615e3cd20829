// Integer vectors for AVX-512 with VNNI. portable.hpp documents the interface.
#pragma once

#include <cstdint>

#include <immintrin.h>

namespace snug::avx512 {

using Ints = int __attribute__((vector_size(64)));

inline __m512i raw(Ints x) { return __builtin_bit_cast(__m512i, x); }
inline Ints ints(__m512i x) { return __builtin_bit_cast(Ints, x); }

inline Ints load_bytes(const std::uint8_t* from) { return ints(_mm512_cvtepu8_epi32(_mm_loadu_epi8(from))); }

inline void store_bytes(std::uint8_t* to, Ints x, int count) {
  if (count == lanes) return _mm_storeu_epi8(to, _mm512_cvtusepi32_epi8(raw(x)));
  _mm_mask_storeu_epi8(to, first_lanes(count), _mm512_cvtusepi32_epi8(raw(x)));
}

/// byte = table[byte]. The other instruction sets do without this.
inline void look_up(const std::uint8_t* table, std::uint8_t* bytes, int count) {
  for (; count > 0; count -= 32, bytes += 32) {
    const __mmask32 live = count >= 32 ? ~0U : (1U << count) - 1;
    const __m512i x = _mm512_cvtepu8_epi16(_mm256_maskz_loadu_epi8(live, bytes));
    const auto pair_in = [=](const std::uint8_t* half) {
      return _mm512_permutex2var_epi16(_mm512_loadu_si512(half), _mm512_srli_epi16(x, 1),
                                       _mm512_loadu_si512(half + 64));
    };
    const auto has = [=](short bit) { return _mm512_test_epi16_mask(x, _mm512_set1_epi16(bit)); };
    const __m512i pairs = _mm512_mask_blend_epi16(has(128), pair_in(table), pair_in(table + 128));
    _mm256_mask_storeu_epi8(bytes, live,
                            _mm512_cvtepi16_epi8(_mm512_mask_srli_epi16(pairs, has(1), pairs, 8)));
  }
}

inline Ints high_multiply(Ints x, Ints m) {
  const __m512i even = _mm512_mul_epi32(raw(x), raw(m));
  const __m512i odd = _mm512_mul_epi32(_mm512_srli_epi64(raw(x), 32), _mm512_srli_epi64(raw(m), 32));
  return ints(_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_CDAB));
}

constexpr int input_offset = 0;
constexpr int quad_tiles[] = {10, 8, 8, 6};

inline Ints input_quads(const std::uint8_t* from) {
  int word;
  __builtin_memcpy(&word, from, sizeof word);
  return ints(_mm512_set1_epi32(word));
}
inline Ints weight_quads(const std::int32_t* from) { return ints(_mm512_loadu_si512(from)); }

/// In assembly, since GCC 12 copies the sum of the intrinsic to another register and back.
inline Ints add_products(Ints sum, Ints inputs, Ints weights) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(inputs), "v"(weights));
  return sum;
}

}  // namespace snug::avx512
