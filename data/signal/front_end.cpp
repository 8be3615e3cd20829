#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <numbers>

#include <snug/data/signal/front_end.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace core {

using sample = float;
#define INLINE inline
#define COPY_BYTES std::memcpy
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#include <snug/data/signal/front_end_core.h>
#pragma GCC diagnostic pop

static_assert(static_cast<float>(LOWEST_DECIBELS) == FrontEnd::lowest_decibels &&
              static_cast<float>(STEPS_PER_10_DECIBELS) == 10 * FrontEnd::steps_per_decibel);

/// A front end as the C takes it, with its tables and its scratch.
struct Instance {
  explicit Instance(const FrontEnd& of)
      : tables(of),
        settings{of.channels(),
                 of.frame_length,
                 of.hop,
                 of.bands,
                 of.frames,
                 tables.centres.data(),
                 tables.gains.data(),
                 tables.cosines.data(),
                 tables.band_edges.data()},
        scratch(of.frame_length + of.bands) {}
  Instance(const Instance&) = delete;

  /// Calls `body` with the first value of each whole frame of `samples`.
  template <class Body>
  void for_each_frame(std::span<const float> samples, const Body& body) const {
    const std::size_t channels = settings.channels;
    for (std::size_t first = 0; first + settings.frame_length * channels <= samples.size();
         first += settings.hop * channels)
      body(&samples[first]);
  }

  FrontEndTables tables;
  front_end settings;
  std::vector<float> scratch;
};

}  // namespace core

namespace {

/// Without a rate, frequencies are in cycles a sample, where the mel scale is as good as linear.
double rate_or_one(const FrontEnd& front_end) { return front_end.rate > 0 ? front_end.rate : 1; }

}  // namespace

std::vector<double> FrontEnd::band_edges() const {
  if (bands == 0) return {};
  // A microphone's offset reaches the first bin and no further. Resamplers spoil the top tenth.
  const double lowest = is_sound() ? rate / frame_length : 0, highest = 0.45 * rate_or_one(*this);
  const auto mel = [](double hertz) { return std::log1p(hertz / 700); };
  std::vector<double> edges(bands + 2);
  for (int i = 0; double& edge : edges)
    edge = 700 * std::expm1(std::lerp(mel(lowest), mel(highest), 1.0 * i++ / (bands + 1)));
  return edges;
}

void FrontEnd::validate() const {
  const auto require = [](bool holds, const auto&... cause) {
    if (!holds) fail<InputError>("a front end needs ", cause...);
  };
  require(is_sound() ? rate >= 100 && rate <= 1e6 && bands > 0 : rate >= 0 && rate <= 1e9,
          "a rate in range, and for sound a spectrum");
  require(frames >= 1 && frames <= max_frames, "1 to ", max_frames, " frames");
  require(bands >= 0 && bands <= max_bands && std::ssize(sensors) <= max_sensors, "at most ", max_bands,
          " bands and ", max_sensors, " sensors");
  require(hop >= 1 && hop <= frame_length && frame_length <= max_frame_length,
          "a hop within its frame, and frames of at most ", max_frame_length, " samples");
  require(bands == 0 ? hop == frame_length
                     : frame_length >= 8 && std::has_single_bit(static_cast<unsigned>(frame_length)),
          "frames as long as the hop, or for a spectrum a power of two from 8 on");
  for (const Sensor& sensor : sensors)
    require(std::isfinite(sensor.centre) && std::isnormal(sensor.spread) && sensor.spread > 0,
            "a finite centre and a positive spread for '", sensor.name, "'");
}

std::string to_string(const FrontEnd& front_end) {
  const auto& [rate, frames, hop, frame_length, bands, sensors] = front_end;
  std::ostringstream out;
  const std::int64_t samples = front_end.samples_in(frames);
  if (rate > 0) {
    out << std::setprecision(3) << static_cast<double>(samples) / rate << std::setprecision(6) << " s of ";
  } else {
    out << samples << " samples of ";
  }
  if (front_end.is_sound()) out << "sound";
  for (const Sensor& sensor : sensors) out << (&sensor == sensors.data() ? "" : ", ") << sensor.name;
  if (rate > 0) out << " at " << rate << " Hz";
  if (bands > 0) {
    out << ", as " << frames << " frames of " << bands << " mel bands (" << frame_length
        << " samples each, every " << hop << ')';
  } else if (hop > 1) {
    out << ", as the means of every " << hop << " samples";
  }
  return out.str();
}

FrontEndTables::FrontEndTables(const FrontEnd& front_end, float full_scale) {
  constexpr float headroom = 32;  // in spreads: the loudest vibration whose spectrum is not clipped
  if (front_end.is_sound()) centres = {0}, gains = {1 / full_scale};
  for (const Sensor& sensor : front_end.sensors) {
    centres.push_back(sensor.centre);
    gains.push_back(1 / sensor.spread / (front_end.bands > 0 ? headroom : 1));
  }
  if (front_end.bands == 0) return;
  const int length = front_end.frame_length;
  for (int k = 0; k <= length / 2; ++k)
    cosines.push_back(static_cast<float>(std::cos(2 * std::numbers::pi * k / length)));
  for (const double edge : front_end.band_edges())
    band_edges.push_back(static_cast<float>(edge / rate_or_one(front_end) * length));
}

Features features_of(const FrontEnd& front_end, std::span<const float> samples) {
  core::Instance instance(front_end);
  Features features;
  const std::size_t bytes = front_end.frame_bytes();
  instance.for_each_frame(samples, [&](const float* frame) {
    features.resize(features.size() + bytes);
    core::make_frame(&instance.settings, frame, instance.scratch.data(), &features[features.size() - bytes]);
  });
  return features;
}

std::vector<float> decibels_of(const FrontEnd& front_end, std::span<const float> samples) {
  if (front_end.bands == 0) fail("decibels_of: this front end has no spectrum");
  core::Instance instance(front_end);
  std::vector<float> decibels;
  const std::size_t channels = front_end.channels();
  instance.for_each_frame(samples, [&](const float* frame) {
    const std::size_t first = decibels.size();
    decibels.resize(first + front_end.frame_bytes());
    for (int c = 0; c < front_end.channels(); ++c) {
      const float* const bands = core::log_mel(&instance.settings, frame, c, instance.scratch.data());
      for (int band = 0; band < front_end.bands; ++band) decibels[first + band * channels + c] = bands[band];
    }
  });
  return decibels;
}

std::uint8_t compress_reading(float standardised) { return core::compressed(standardised); }

float expand_reading(std::uint8_t byte) {
  const float softsign = (std::clamp<float>(byte, 0.25F, 254.75F) - 127.5F) / 127.5F;
  return softsign / (1 - std::abs(softsign));
}

struct WindowStream::State {
  explicit State(const FrontEnd& front_end)
      : instance(front_end),
        held(std::ptrdiff_t{front_end.frame_length} * front_end.channels()),
        ring(front_end.window().count()),
        window(ring.size()) {}

  core::Instance instance;
  core::stream_position at{};
  std::vector<float> held;
  Features ring, window;
  std::int64_t values = 0;  // so far
};

WindowStream::WindowStream(const FrontEnd& front_end, OnWindow on_window)
    : state_(std::make_unique<State>(front_end)), on_window_(std::move(on_window)) {}

WindowStream::~WindowStream() = default;

void WindowStream::push(std::span<const float> samples) {
  State& state = *state_;
  const core::front_end* settings = &state.instance.settings;
  for (const float value : samples) {
    core::push_value(settings, &state.at, value, state.held.data(), state.instance.scratch.data(),
                     state.ring.data());
    ++state.values;
    if (core::is_answer_due(settings, &state.at) != 0) finish();
  }
}

void WindowStream::finish() {
  State& state = *state_;
  if (state.at.new_frames == 0) return;
  std::ranges::rotate_copy(state.ring, state.ring.begin() + state.at.oldest, state.window.begin());
  state.at.new_frames = 0;
  state.at.has_answered = 1;
  on_window_(state.window, state.values / state.instance.settings.channels);
}

}  // namespace snug
