// Made-up pictures for the lessons and the tests.
#pragma once

#include <snug/data/images.hpp>
#include <snug/tensor/random.hpp>

namespace snug {

/// Noisy grey pictures of three classes: stripes across, stripes down, and a chequerboard.
inline ImageSet patterns(int count, int side, std::uint64_t seed) {
  Random random(seed);
  ImageSet set{{side, side, 1}, {}, {}, {"0", "1", "2"}};
  for (int i = 0; i < count; ++i) {
    const int label = i % 3, phase = random.below(2);
    set.labels.push_back(label);
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const int bright = (phase + (label == 1 ? 0 : y) + (label == 0 ? 0 : x)) % 2;
        set.pixels.push_back(static_cast<std::uint8_t>(120 * bright + random.below(120)));
      }
    }
  }
  return set;
}

}  // namespace snug
