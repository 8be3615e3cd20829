// Sound files, through libsndfile and soxr. In a build without them, each function throws an InputError that
// says so.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

namespace snug {

constexpr float full_scale_sample = 32768;  // of 16 bits

/// By its extension, whether snug can decode it or not.
bool is_sound_name(const std::filesystem::path& file);

struct SoundHeader {
  double rate = 0, seconds = 0;
};

/// Throws an InputError with the cause, as the functions below do.
SoundHeader read_sound_header(const std::filesystem::path& file);

using OnSamples = std::function<void(std::span<const float>)>;

/// Decodes a file a block at a time, as one channel from -1 to 1 at `rate`, or at its own rate if that is 0.
/// The file "-" is standard input.
void stream_sound(const std::filesystem::path& file, double rate, const OnSamples& on_samples);

std::vector<float> resampled_sound(std::span<const float> samples, double from_rate, double to_rate);

/// The nearest 16-bit samples.
std::vector<std::int16_t> to_16_bits(std::span<const float> samples);

}  // namespace snug
