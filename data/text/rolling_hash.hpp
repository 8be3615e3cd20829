#pragma once

#include <cstdint>

namespace snug {

/// A polynomial hash of the last `length` values, modulo 2^64, that moves on by one value in constant time
/// (Karp and Rabin). Its high bits are the best mixed. Fingerprints are made from it, so it can never change.
class RollingHash {
 public:
  explicit RollingHash(std::size_t length = 0) {
    while (length-- > 0) leaving_factor_ *= base;
  }

  /// `leaving` is the value that came `length` before `entering`, or 0 while there is none.
  void roll(std::uint64_t entering, std::uint64_t leaving = 0) {
    value_ = (value_ + entering - leaving * leaving_factor_) * base;
  }
  std::uint64_t value() const { return value_; }

 private:
  static constexpr std::uint64_t base = 0x9E3779B97F4A7C15;  // odd, with no pattern in its bits
  std::uint64_t value_ = 0, leaving_factor_ = 1;
};

}  // namespace snug
