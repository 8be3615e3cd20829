// Random windows of a recording, altered as another take of it might differ. They are made from its features,
// which costs far less than running the front end again.
#pragma once

#include <snug/data/signal/front_end.hpp>
#include <snug/tensor/random.hpp>

namespace snug {

/// Each effect spares some windows, so that classes which differ only in pitch, pace or loudness are learnt
/// too.
struct SignalAugmentation {
  /// Changes of pace and strength; of pitch and tone for a spectrum; and of tilt for sensors with three axes.
  bool distorts = true;
  bool masks = true;  // blanks out a few frames and bands (SpecAugment; Park et al. 2019)
};

class SignalAugmenter {
 public:
  /// `noise` holds background noise, as features of `front_end`. Both must outlive this.
  SignalAugmenter(const FrontEnd& front_end, std::span<const Features> noise, SignalAugmentation settings);

  /// Writes a window from a random place of `recording`, on the scale of its bytes. Threads may call this at
  /// the same time.
  void draw(const Features& recording, Random random, std::span<float> window) const;

  /// Adds a stretch of background noise to a spectrum, with its loudest band at `level`. Without any it makes
  /// some up.
  void add_noise(std::span<float> window, float level, Random& random) const;

 private:
  /// Which frame of a recording of so many each frame of the window shows. It may lie outside.
  std::vector<int> choose_frames(int length, Random& random) const;
  void alter_spectrum(std::span<float> window, Random& random) const;
  void alter_readings(std::span<float> window, Random& random) const;
  void mask(std::span<float> window, Random& random) const;

  const FrontEnd& front_end_;
  std::span<const Features> noise_;
  SignalAugmentation settings_;
  std::vector<int> triples_;  // the first sensor of each x, y and z
};

}  // namespace snug
