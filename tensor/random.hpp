#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <string_view>
#include <utility>

namespace snug {

/// A stream of random numbers (SplitMix64). Streams are named, not shared:
/// `Random(seed).fork("augment").fork(sample)` is the same whatever else was drawn, and on whichever thread.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// An independent stream. Does not advance this one.
  Random fork(std::int64_t key) const {
    return Random(mix(mix(state_ + golden) ^ static_cast<std::uint64_t>(key)));
  }

  Random fork(std::string_view name) const {
    Random stream = *this;
    for (const char letter : name) stream = stream.fork(static_cast<unsigned char>(letter));
    return stream;
  }

  std::uint64_t bits() { return mix(state_ += golden); }

  /// In [0, count).
  int below(int count) { return static_cast<int>((bits() >> 32) * static_cast<std::uint64_t>(count) >> 32); }
  /// In [low, high].
  int between(int low, int high) { return low + below(high - low + 1); }
  /// In [0, 1).
  float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }
  bool chance(float probability) { return uniform() < probability; }

  /// An index, with these chances.
  int pick(std::span<const float> log_probabilities) {
    const int last = static_cast<int>(log_probabilities.size()) - 1;
    float left = uniform();
    for (int index = 0; index < last; ++index) {
      left -= std::exp(log_probabilities[index]);
      if (left < 0) return index;
    }
    return last;
  }

  /// Mean 0 and deviation 1, by Box and Muller.
  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
  }

  /// Unlike std::shuffle, the same with every standard library.
  void shuffle(std::span<int> items) {
    for (int i = static_cast<int>(items.size()) - 1; i > 0; --i) std::swap(items[i], items[below(i + 1)]);
  }

 private:
  static constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;

  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace snug
