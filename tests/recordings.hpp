// Made-up sounds and readings.
#pragma once

#include <cmath>
#include <string>

#include <fmt/format.h>

#include <snug/nn/io/new_files.hpp>
#include <snug/tensor/random.hpp>

namespace snug::test {

/// A tone that glides from one pitch to another, in a little noise.
inline std::vector<float> glide(double from_hertz, double to_hertz, double seconds, int rate, Random random) {
  std::vector<float> samples(static_cast<int>(seconds * rate));
  for (int i = 0; float& sample : samples) {
    const double time = 1.0 * i++ / rate, turns = time * std::lerp(from_hertz, to_hertz, time / seconds / 2);
    sample = static_cast<float>(0.3 * std::sin(2 * std::numbers::pi * turns)) + 0.002F * random.normal();
  }
  return samples;
}

/// 16-bit WAV, with `samples` on every channel.
inline std::string wav_file(const std::vector<float>& samples, int rate, int channels = 1) {
  const auto little_endian = [](std::size_t value, int bytes) {
    std::string text;
    for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> 8 * i);
    return text;
  };
  std::string data;
  for (const float sample : samples) {
    for (int c = 0; c < channels; ++c) data += little_endian(std::lround(sample * 32767), 2);
  }
  return "RIFF" + little_endian(36 + data.size(), 4) + "WAVEfmt " + little_endian(16, 4) +
         little_endian(1, 2) + little_endian(channels, 2) + little_endian(rate, 4) +
         little_endian(2 * rate * channels, 4) + little_endian(2 * channels, 2) + little_endian(16, 2) +
         "data" + little_endian(data.size(), 4) + data;
}

/// Rows of "time,x,y,z" at 50 Hz that swing at `hertz`, each followed by `ending`.
inline std::string swinging_rows(double hertz, int rows, Random random, const std::string& ending = "",
                                 int first_row = 0) {
  std::string text;
  const double phase = 6 * random.uniform();
  for (int row = first_row; row < first_row + rows; ++row) {
    const double swing = std::sin(2 * std::numbers::pi * hertz * row / 50 + phase);
    text += fmt::format("{:.2f},{:.3f},{:.3f},{:.3f}{}\n", row / 50.0, swing, 0.1 * random.normal(),
                        9.8 + swing / 2, ending);
  }
  return text;
}

/// The classes "slow" and "fast", with two recordings of each by each of five people.
inline void write_motion(const std::string& folder) {
  for (int take = 0; take < 20; ++take) {
    const bool is_fast = take % 2 == 1;
    const std::string name =
        fmt::format("{}/{}/user{}_{}.csv", folder, is_fast ? "fast" : "slow", take / 4, take);
    write_new_files({{name, "time,x,y,z\n" + swinging_rows(is_fast ? 6 : 1, 300, Random(take))}});
  }
}

}  // namespace snug::test
