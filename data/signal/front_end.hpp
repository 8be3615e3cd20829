// How sound or a sensor's readings become a network's input: a window of frames of bytes, which is to the
// network what a picture is. This is part of the runtime. front_end_core.h does the arithmetic.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <snug/tensor/window.hpp>

namespace snug {

/// One column of readings. The front end sees (reading - centre) / spread.
struct Sensor {
  std::string name;
  float centre = 0, spread = 1;
  bool operator==(const Sensor&) const = default;
};

struct FrontEnd {
  /// A band's byte is (decibels - lowest_decibels) * steps_per_decibel.
  static constexpr float lowest_decibels = -100, steps_per_decibel = 2.5F;
  static constexpr int max_frames = 1024, max_frame_length = 8192, max_bands = 128, max_sensors = 256;

  double rate = 0;              // samples a second; 0 for sensors where that is unknown
  int frames = 1;               // in a window
  int hop = 1;                  // samples from one frame to the next
  int frame_length = 1;         // samples in a frame: a power of two for a spectrum, and otherwise the hop
  int bands = 0;                // of a log-mel spectrum; with 0, a frame has the readings themselves
  std::vector<Sensor> sensors;  // none for sound, which has one channel from -1 to 1

  bool is_sound() const { return sensors.empty(); }
  int channels() const { return is_sound() ? 1 : static_cast<int>(sensors.size()); }
  /// Frames x bands x channels.
  MapShape window() const { return {frames, std::max(bands, 1), channels()}; }
  int frame_bytes() const { return window().width * channels(); }
  /// The frames from one answer to the next.
  int stride() const { return (frames + 1) / 2; }
  /// The samples that so many frames span.
  std::int64_t samples_in(std::int64_t count) const { return (count - 1) * hop + frame_length; }
  /// In hertz, or in cycles a sample where the rate is unknown: the corners of the triangular filters, evenly
  /// spaced on the mel scale of HTK.
  std::vector<double> band_edges() const;

  /// Throws an InputError unless the sizes agree and are within the limits above.
  void validate() const;
  bool operator==(const FrontEnd&) const = default;
};

/// Such as "1.02 s of sound at 8000 Hz, as 48 frames of 32 mel bands (256 samples each, every 168)".
std::string to_string(const FrontEnd& front_end);

/// The tables of front_end_core.h.
struct FrontEndTables {
  /// `full_scale` is the sample that stands for 1 in sound.
  explicit FrontEndTables(const FrontEnd& front_end, float full_scale = 1);
  std::vector<float> centres, gains, cosines, band_edges;
};

/// [frame][band][channel]. Here and below, `samples` is [sample][channel], at the front end's rate.
using Features = std::vector<std::uint8_t>;

/// All frames of a recording, however many.
Features features_of(const FrontEnd& front_end, std::span<const float> samples);
/// The same before they are rounded to bytes, for a front end with bands.
std::vector<float> decibels_of(const FrontEnd& front_end, std::span<const float> samples);

/// A reading's byte, from (reading - centre) / spread, and the reverse.
std::uint8_t compress_reading(float standardised);
float expand_reading(std::uint8_t byte);

/// Takes samples as they arrive, and hands out each window that is due for an answer: the first once it is
/// full, and then one every `FrontEnd::stride` frames.
class WindowStream {
 public:
  /// Gets a window, and the number of samples of the stream up to its end.
  using OnWindow = std::function<void(const Features& window, std::int64_t end)>;

  WindowStream(const FrontEnd& front_end, OnWindow on_window);
  ~WindowStream();
  WindowStream(const WindowStream&) = delete;
  WindowStream& operator=(const WindowStream&) = delete;

  void push(std::span<const float> samples);
  /// At the end of a recording: hands out a last window, if it has frames that none has had.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
  OnWindow on_window_;
};

}  // namespace snug
