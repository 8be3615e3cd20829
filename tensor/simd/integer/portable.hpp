// Vectors of 32-bit integers for the int8 kernels, on any processor. Every header in this folder defines the
// same names. Plain arithmetic is the compiler's; only what it cannot say well is here.
#pragma once

#include <cstdint>

namespace snug::portable {

using Ints = Integers;

/// One unsigned byte for each lane. This may read a whole vector's worth, so arrays of bytes end with some
/// slack.
inline Ints load_bytes(const std::uint8_t* from) { return Ints{from[0], from[1], from[2], from[3]}; }

/// The first `count` lanes, which are not negative. What is over 255 becomes 255.
inline void store_bytes(std::uint8_t* to, Ints x, int count) {
  for (int lane = 0; lane < count; ++lane)
    to[lane] = static_cast<std::uint8_t>(x[lane] < 255 ? x[lane] : 255);
}

/// x m / 2^32, rounded down.
inline Ints high_multiply(Ints x, Ints m) {
  for (int lane = 0; lane < lanes; ++lane) x[lane] = static_cast<int>(std::int64_t{x[lane]} * m[lane] >> 32);
  return x;
}

/// Products take inputs in fours: the same four unsigned bytes against four signed weights in each lane. They
/// see each input less `input_offset`.
constexpr int input_offset = 0;
constexpr int quad_tiles[] = {4, 2};  // pixels in a tile of one vector of outputs, of two, and so on

struct Quads {
  Ints part[4];
};

inline Quads input_quads(const std::uint8_t* from) {
  return {{Ints{} + from[0], Ints{} + from[1], Ints{} + from[2], Ints{} + from[3]}};
}
inline Quads weight_quads(const std::int32_t* from) {
  Ints words;
  __builtin_memcpy(&words, from, sizeof words);
  return {{words << 24 >> 24, words << 16 >> 24, words << 8 >> 24, words >> 24}};
}

inline Ints add_products(Ints sum, const Quads& inputs, const Quads& weights) {
  for (int i = 0; i < 4; ++i) sum += inputs.part[i] * weights.part[i];
  return sum;
}

}  // namespace snug::portable
