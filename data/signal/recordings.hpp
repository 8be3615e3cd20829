// Labelled recordings of sound or sensors, held as samples at one rate.
#pragma once

#include <snug/data/fingerprints.hpp>
#include <snug/data/io/folders.hpp>
#include <snug/data/signal/front_end.hpp>

namespace snug {

/// An unbroken stretch of samples with one label.
struct Recording {
  std::string file;        // from the data's folder on
  std::int64_t start = 0;  // the samples before it in that file
  int label = 0;
  Part part = train_part;
  std::string person;  // who was recorded, if that is known
  std::string source;  // the same for all pieces of what was recorded in one go
  Fingerprint fingerprint = 0;

  std::vector<std::int16_t> sound;  // half the memory of floats, and what a microphone gives
  std::vector<float> readings;      // in place of that, [sample][sensor]
};

struct RecordingSet {
  std::vector<std::string> classes;
  std::vector<Recording> recordings;
  std::vector<Recording> noise;  // from `background_noise_folder`
  double rate = 0;               // 0 if that is unknown
  std::vector<Sensor> sensors;   // none for sound

  /// In samples.
  std::int64_t length_of(const Recording& recording) const {
    return sensors.empty() ? std::ssize(recording.sound)
                           : std::ssize(recording.readings) / std::ssize(sensors);
  }
  /// As a front end takes them, at `wanted_rate` if both that and their own are known.
  std::vector<float> samples_of(const Recording& recording, double wanted_rate) const;
};

/// How readers speak. Notes and warnings are whole sentences.
struct ReadingLog {
  using Line = std::function<void(const std::string&)>;
  Line note = [](const std::string&) {};
  Line warn = [](const std::string&) {};
  std::function<void(int done, int all)> progress = [](int, int) {};
};

/// Calls `read` with each index below `count`, on all threads. Returns what each InputError said, by index; a
/// message is empty where there was none.
std::vector<std::string> read_each(int count, const std::function<void(int)>& read, const ReadingLog& log);

/// Warns of the first few files that have `errors`, and of their number.
void warn_of_unread(const std::vector<std::string>& errors, const ReadingLog& log);

/// Readings, [sample][sensor], at `ratio` times their rate. A slower rate takes means, and a quicker one
/// interpolates.
std::vector<float> resampled_readings(std::span<const float> readings, int sensors, double ratio);

}  // namespace snug
