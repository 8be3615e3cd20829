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
  if (count == lanes) return _mm_storeu_epi8(to, _mm512_cvtepi32_epi8(raw(x)));
  _mm_mask_storeu_epi8(to, first_lanes(count), _mm512_cvtepi32_epi8(raw(x)));
}

inline Ints look_up(const std::uint8_t* table, Ints x) {
  const auto word_in = [&](const std::uint8_t* half) {
    return ints(
        _mm512_permutex2var_epi32(_mm512_loadu_si512(half), raw(x >> 2), _mm512_loadu_si512(half + 64)));
  };
  return (x < 128 ? word_in(table) : word_in(table + 128)) >> (x << 3 & 24) & 255;
}

inline Ints high_multiply(Ints x, Ints m) {
  const __m512i twice = raw(x + x), half = _mm512_set1_epi64(1LL << 31);
  const __m512i even = _mm512_mul_epi32(twice, raw(m)) + half;
  const __m512i odd = _mm512_mul_epi32(_mm512_srli_epi64(twice, 32), _mm512_srli_epi64(raw(m), 32)) + half;
  return ints(_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_CDAB));
}

constexpr int input_offset = 0;
constexpr int quad_tiles[] = {12, 12, 8, 6};

inline Ints input_quads(const std::uint8_t* from) {
  int word;
  __builtin_memcpy(&word, from, sizeof word);
  return ints(_mm512_set1_epi32(word));
}
inline Ints weight_quads(Ints words) { return words; }

/// In assembly, since GCC 12 copies the sum of the intrinsic to another register and back.
inline Ints add_products(Ints sum, Ints inputs, Ints weights) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(inputs), "v"(weights));
  return sum;
}

}  // namespace snug::avx512
