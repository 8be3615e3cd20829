#include <algorithm>
#include <bit>
#include <cmath>

#include <snug/data/signal/front_end_choice.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr int max_readings = 256;        // frames of a sensor's window; a longer one takes means
constexpr int min_for_spectrum = 512;    // samples of a sensor's window
constexpr int longest_window = 1 << 20;  // samples
constexpr double telephone_rate = 8000;  // enough for speech

/// About so many `frames` over a `window` of samples. Each is a little longer than the hop, since the Hann
/// window all but drops its ends.
FrontEnd spectrum(FrontEnd base, double window, int frames, int bands) {
  constexpr double overlap = 1.2, longest_hop = 1700, shortest_sound_hop = 0.008,
                   shortest_sound_frame = 0.025;  // the last two in seconds
  while (window / frames > longest_hop) frames *= 2;
  const double sound_rate = base.is_sound() ? base.rate : 0;
  const double hop = std::max(window / frames, shortest_sound_hop * sound_rate);
  base.hop = static_cast<int>(std::ceil(hop));
  base.frame_length = static_cast<int>(std::bit_ceil(
      static_cast<unsigned>(std::max({overlap * base.hop, shortest_sound_frame * sound_rate, 32.0}))));
  base.frames = std::max(4, static_cast<int>(std::lround(window / hop)));
  base.bands = std::min(bands, base.frame_length / 4);
  return base;
}

FrontEnd readings(FrontEnd base, int window, int max_frames) {
  base.hop = base.frame_length = divide_up(window, max_frames);
  base.frames = window / base.hop;
  base.bands = 0;
  return base;
}

}  // namespace

std::int64_t choose_window(const RecordingSet& set, const SignalOptions& options) {
  if (options.front_end) return options.front_end->samples_in(options.front_end->frames);
  if (options.window_samples) return *options.window_samples;
  if (options.window_seconds) {
    if (set.rate == 0)
      fail<InputError>(
          "--window: the readings have no column of times; give their --sample-rate, or a window in samples "
          "such as 128");
    return std::llround(std::min(*options.window_seconds * set.rate, 1e15));
  }
  std::vector<double> lengths;
  for (const Recording& recording : set.recordings) {
    if (recording.part == train_part) lengths.push_back(static_cast<double>(set.length_of(recording)));
  }
  const bool is_sound = set.sensors.empty();
  const double usual =
      set.rate == 0 ? 128 : std::max(32.0, set.rate * (is_sound || set.rate > 200 ? 1 : 2.56));
  const double longest_clip = usual * (is_sound ? 10.5 : 2);
  if (lengths.empty() || median(lengths) > longest_clip) return std::llround(usual);
  return std::llround(
      std::min({quantile(lengths, is_sound ? 0.99 : 0.75), 2.5 * median(lengths), longest_clip}));
}

void calibrate_sensors(RecordingSet& set) {
  constexpr double deviations_from_5_to_95 = 3.29;  // percent, of a normal distribution
  constexpr std::size_t enough = 100'000;
  const std::size_t sensors = set.sensors.size();
  std::size_t samples = 0;
  for (const Recording& recording : set.recordings)
    samples += recording.part == train_part ? set.length_of(recording) : 0;
  for (std::size_t sensor = 0; sensor < sensors; ++sensor) {
    std::vector<double> values;
    for (const Recording& recording : set.recordings) {
      for (std::size_t i = sensor; recording.part == train_part && i < recording.readings.size();
           i += sensors * (1 + samples / enough))
        values.push_back(recording.readings[i]);
    }
    const auto [lowest, highest] = std::ranges::minmax(values);
    // A sensor that is nearly always at rest goes by its rare events.
    const double spread =
        std::max((quantile(values, 0.95) - quantile(values, 0.05)) / deviations_from_5_to_95,
                 (quantile(values, 0.999) - quantile(values, 0.001)) / 30);
    set.sensors[sensor].centre = static_cast<float>(median(values));
    set.sensors[sensor].spread = static_cast<float>(spread > 0         ? spread
                                                    : highest > lowest ? highest - lowest
                                                                       : 1);
  }
}

FrontEnd usual_front_end(double rate, std::int64_t window, const std::vector<Sensor>& sensors) {
  const FrontEnd base{.rate = rate, .sensors = sensors};
  const std::int64_t shortest = base.is_sound() ? std::llround(0.05 * rate) : 4;
  if (window < shortest || window > longest_window)
    fail<InputError>("a window has ", shortest, " to ", longest_window, " samples, and this would have ",
                     window, "; choose another --window");
  FrontEnd usual = base.is_sound() ? spectrum(base, static_cast<double>(window), 48, 32)
                                   : readings(base, static_cast<int>(window), max_readings);
  usual.validate();
  return usual;
}

std::vector<FrontEnd> front_ends_around(const FrontEnd& usual) {
  const int window = usual.frames * usual.hop;
  std::vector<FrontEnd> all{usual};
  if (usual.is_sound()) {
    // A rate above 16 kHz is the user's own choice.
    for (const double rate : {usual.rate, usual.rate == 2 * telephone_rate ? telephone_rate : usual.rate}) {
      for (const auto& [frames, bands] : {std::pair{24, 16}, {32, 24}, {48, 32}, {96, 40}})
        all.push_back(spectrum({.rate = rate}, window * rate / usual.rate, frames, bands));
    }
  } else {
    if (usual.frames >= 64) all.push_back(readings(usual, window, usual.frames / 2));
    if (window >= min_for_spectrum)
      all.insert(all.end(), {spectrum(usual, window, 8, 32), spectrum(usual, window, 24, 24)});
  }
  std::erase_if(all, [](const FrontEnd& own) {
    return own.frames > FrontEnd::max_frames || own.frame_length > FrontEnd::max_frame_length;
  });
  const auto cost = [](const FrontEnd& own) { return std::tuple(own.window().count(), own.bands, own.rate); };
  std::ranges::stable_sort(all, {}, cost);
  const auto repeats = std::ranges::unique(all, {}, cost);
  all.erase(repeats.begin(), repeats.end());
  return all;
}

}  // namespace snug
