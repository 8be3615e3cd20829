#include <algorithm>
#include <array>
#include <numeric>

#include <snug/data/io/folders.hpp>
#include <snug/data/signal/augmentation.hpp>

namespace snug {
namespace {

constexpr float effect_chance = 0.75F;
constexpr float decibel = FrontEnd::steps_per_decibel;

/// Within +-`limit`, or 0 for a window that the effect spares.
float amount_within(float limit, Random& random) {
  const float amount = limit * (2 * random.uniform() - 1);
  return random.chance(effect_chance) ? amount : 0;
}

/// The level of the sum of two powers.
float sum_of_levels(float a, float b) {
  static const std::array<float, 64> gains = [] {
    std::array<float, 64> by_difference{};
    for (float difference = 0; float& gain : by_difference)
      gain = 10 * decibel * std::log10(1 + std::pow(10.0F, -difference++ / (10 * decibel)));
    return by_difference;
  }();
  return std::max(a, b) + gains[std::min(static_cast<int>(std::abs(a - b)), 63)];
}

/// A smooth curve over the bands, as a microphone or a room would add: a few cosines, each within +-`limit`.
std::vector<float> random_tone(int bands, float limit, Random& random) {
  constexpr int cosines = 4;
  std::vector<float> tone(bands);
  for (int wave = 1; wave <= cosines; ++wave) {
    const float size = limit * (2 * random.uniform() - 1) / std::sqrt(static_cast<float>(wave));
    const float step = std::numbers::pi_v<float> * static_cast<float>(wave) / static_cast<float>(bands);
    for (float band = 0.5F; float& level : tone) level += size * std::cos(step * band++);
  }
  return tone;
}

/// Whether three names are the same but for an x, a y and a z.
bool are_axes(std::span<const Sensor> sensors) {
  const std::string x = lower_case(sensors[0].name);
  for (std::size_t at = x.find('x'); at != std::string::npos; at = x.find('x', at + 1)) {
    const auto with = [&](char axis) { return x.substr(0, at) + axis + x.substr(at + 1); };
    if (lower_case(sensors[1].name) == with('y') && lower_case(sensors[2].name) == with('z')) return true;
  }
  return false;
}

/// Turns `vector` by `angles` in radians, about each axis in turn.
struct Rotation {
  explicit Rotation(const std::array<float, 3>& angles) {
    for (int axis = 0; axis < 3; ++axis)
      cosines[axis] = std::cos(angles[axis]), sines[axis] = std::sin(angles[axis]);
  }

  void operator()(float* vector) const {
    for (int axis = 0; axis < 3; ++axis) {
      float &a = vector[(axis + 1) % 3], &b = vector[(axis + 2) % 3];
      std::tie(a, b) = std::pair(cosines[axis] * a - sines[axis] * b, sines[axis] * a + cosines[axis] * b);
    }
  }

  std::array<float, 3> cosines{}, sines{};
};

}  // namespace

SignalAugmenter::SignalAugmenter(const FrontEnd& front_end, std::span<const Features> noise,
                                 SignalAugmentation settings)
    : front_end_(front_end), noise_(noise), settings_(settings) {
  for (int first = 0; first + 3 <= std::ssize(front_end.sensors); ++first) {
    if (are_axes(std::span(front_end.sensors).subspan(first))) triples_.push_back(first);
  }
}

std::vector<int> SignalAugmenter::choose_frames(int length, Random& random) const {
  const float max_log_pace = front_end_.is_sound() ? 0.45F : 0.3F, chance_at_end = 0.2F;
  const auto frames = static_cast<float>(front_end_.frames);
  const float pace = settings_.distorts ? std::exp(amount_within(max_log_pace, random)) : 1;
  // The window starts between 0 and `last`, which is negative for a short clip. A clip of about its length
  // may be cut off a little, so that it has room to move.
  const float last = static_cast<float>(length) - pace * frames;
  constexpr float most_overhang = 0.15F, least_overhang = 0.04F;  // of the window
  const float overhang = std::max(most_overhang * frames - std::abs(last) / 2,
                                  front_end_.bands > 0 ? least_overhang * frames : 0);
  float start = std::lerp(std::min(last, 0.0F) - overhang, std::max(last, 0.0F) + overhang, random.uniform());
  if (last < 0 && random.chance(chance_at_end)) start = last;  // as a file is classified
  std::vector<int> chosen(front_end_.frames);
  for (float frame = 0.5F; int& index : chosen) index = static_cast<int>(std::floor(start + pace * frame++));
  return chosen;
}

void SignalAugmenter::draw(const Features& recording, Random random, std::span<float> window) const {
  const int bytes = front_end_.frame_bytes(), length = static_cast<int>(recording.size() / bytes);
  const bool is_spectrum = front_end_.bands > 0;
  for (float* to = window.data(); const int frame : choose_frames(length, random)) {
    // Outside the recording, a spectrum is silent and a sensor rests.
    const std::size_t nearest = std::clamp(frame, 0, length - 1);
    const bool is_silent = is_spectrum && (frame < 0 || frame >= length);
    to = is_silent ? std::fill_n(to, bytes, 0.0F) : std::copy_n(&recording[nearest * bytes], bytes, to);
  }
  if (settings_.distorts) is_spectrum ? alter_spectrum(window, random) : alter_readings(window, random);
  if (front_end_.is_sound() && random.chance(effect_chance)) {
    constexpr float nearest_noise = 8 * decibel, farthest_noise = 50 * decibel;  // below the peak
    add_noise(window, std::ranges::max(window) - std::lerp(nearest_noise, farthest_noise, random.uniform()),
              random);
  }
  if (settings_.masks && is_spectrum) mask(window, random);
  for (float& value : window) value = std::clamp(value, 0.0F, 255.0F);
}

void SignalAugmenter::alter_spectrum(std::span<float> window, Random& random) const {
  const auto [frames, bands, channels] = front_end_.window();
  constexpr float max_gain = 20 * decibel, max_tone = 8 * decibel, max_log_contrast = 0.4F;
  constexpr float max_stretch = 0.1F, max_shift = 0.03F;  // of the bands
  // A machine's vibration varies less than a voice at a microphone does.
  const float strength = front_end_.is_sound() ? 1 : 0.25F;
  const float gain = amount_within(strength * max_gain, random);
  const float contrast = std::exp(amount_within(strength * max_log_contrast, random));
  const std::vector<float> tone =
      random_tone(bands, random.chance(effect_chance) ? strength * max_tone : 0, random);
  // A longer or a shorter throat moves high bands further than low ones.
  const float stretch = 1 + amount_within(strength * max_stretch, random);
  const float shift = amount_within(strength * max_shift, random) * static_cast<float>(bands);

  const float peak = std::ranges::max(window);
  const std::vector<float> before(window.begin(), window.end());
  for (int band = 0; band < bands; ++band) {
    const float place =
        std::clamp(static_cast<float>(band) * stretch + shift, 0.0F, static_cast<float>(bands - 1));
    const int below = static_cast<int>(place), above = std::min(below + 1, bands - 1);
    const float share = place - static_cast<float>(below), offset = peak + gain + tone[band];
    for (int frame = 0; frame < frames; ++frame) {
      for (int c = 0; c < channels; ++c) {
        const float* const row = &before[frame * bands * channels + c];
        const float level = row[below * channels] + share * (row[above * channels] - row[below * channels]);
        window[(frame * bands + band) * channels + c] =
            level > 0 ? offset + contrast * (level - peak) : 0;  // silence stays silent
      }
    }
  }
}

void SignalAugmenter::add_noise(std::span<float> window, float level, Random& random) const {
  const int bands = front_end_.bands;
  std::vector<float> noise(window.size());
  if (!noise_.empty() && random.chance(effect_chance)) {
    const Features& source = noise_[random.below(static_cast<int>(noise_.size()))];
    std::size_t from =
        static_cast<std::size_t>(random.below(static_cast<int>(source.size() / bands))) * bands;
    for (float& value : noise) value = source[from++ % source.size()];
  } else {
    constexpr float tone_limit = 10 * decibel, flicker = 8 * decibel;
    const std::vector<float> tone = random_tone(bands, tone_limit, random);
    for (std::size_t first = 0; first < noise.size(); first += bands) {
      for (int band = 0; band < bands; ++band) noise[first + band] = tone[band] + flicker * random.uniform();
    }
  }
  const float gain = level - std::ranges::max(noise);
  for (std::size_t i = 0; i < window.size(); ++i) window[i] = sum_of_levels(window[i], noise[i] + gain);
}

void SignalAugmenter::mask(std::span<float> window, Random& random) const {
  constexpr float max_share = 0.2F;  // of the frames, and of the bands
  const auto [frames, bands, channels] = front_end_.window();
  const auto stretch_of = [&](int size) {
    const auto length =
        static_cast<int>(std::lround(std::abs(amount_within(max_share, random)) * static_cast<float>(size)));
    const int first = random.between(0, size - length);
    return std::pair(first, first + length);
  };
  const float mean = std::accumulate(window.begin(), window.end(), 0.0F) / static_cast<float>(window.size());
  const auto [first_frame, end_frame] = stretch_of(frames);
  const auto [first_band, end_band] = stretch_of(bands);
  for (int frame = 0; frame < frames; ++frame) {
    const auto row = window.begin() + frame * bands * channels;
    const bool is_masked = frame >= first_frame && frame < end_frame;
    std::fill(row + (is_masked ? 0 : first_band) * channels, row + (is_masked ? bands : end_band) * channels,
              mean);
  }
}

void SignalAugmenter::alter_readings(std::span<float> window, Random& random) const {
  constexpr float max_angle = 0.35F, max_log_vigour = 0.4F;
  const std::vector<Sensor>& sensors = front_end_.sensors;
  const std::size_t channels = sensors.size();
  std::vector<float> means(channels);
  for (std::size_t first = 0; first < window.size(); first += channels) {
    for (std::size_t c = 0; c < channels; ++c) {
      float& value = window[first + c];
      value = sensors[c].centre + sensors[c].spread * expand_reading(static_cast<std::uint8_t>(value));
      means[c] += value / static_cast<float>(front_end_.frames);
    }
  }
  // Gravity stays as it is, and only the movement around it gets stronger or weaker.
  const float vigour = std::exp(amount_within(max_log_vigour, random));
  const float limit = random.chance(effect_chance) ? max_angle : 0;
  const Rotation tilt(
      {amount_within(limit, random), amount_within(limit, random), amount_within(limit, random)});
  for (std::size_t first = 0; first < window.size(); first += channels) {
    float* const frame = &window[first];
    for (std::size_t c = 0; c < channels; ++c) frame[c] = means[c] + vigour * (frame[c] - means[c]);
    for (const int x : triples_) tilt(frame + x);
    for (std::size_t c = 0; c < channels; ++c)
      frame[c] = compress_reading((frame[c] - sensors[c].centre) / sensors[c].spread);
  }
}

}  // namespace snug
