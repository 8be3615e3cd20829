#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <snug/data/signal/recordings.hpp>
#include <snug/data/sound/sound_file.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

std::vector<float> RecordingSet::samples_of(const Recording& recording, double wanted_rate) const {
  const bool resamples = rate > 0 && wanted_rate > 0 && rate != wanted_rate;
  if (!sensors.empty())
    return resamples
               ? resampled_readings(recording.readings, static_cast<int>(sensors.size()), wanted_rate / rate)
               : recording.readings;
  std::vector<float> samples(recording.sound.size());
  std::ranges::transform(recording.sound, samples.begin(),
                         [](float sample) { return sample / full_scale_sample; });
  return resamples ? resampled_sound(samples, rate, wanted_rate) : samples;
}

std::vector<std::string> read_each(int count, const std::function<void(int)>& read, const ReadingLog& log) {
  const int at_once = 16 * threads();
  std::vector<std::string> errors(count);
  for (int first = 0; first < count; first += at_once) {
    parallel_for(std::min(at_once, count - first), [&](int i) {
      try {
        read(first + i);
      } catch (const InputError& error) {
        errors[first + i] = error.what();
      }
    });
    log.progress(std::min(first + at_once, count), count);
  }
  return errors;
}

void warn_of_unread(const std::vector<std::string>& errors, const ReadingLog& log) {
  constexpr int max_named = 50;
  int count = 0;
  for (const std::string& error : errors) {
    if (!error.empty() && ++count <= max_named) log.warn("Left out " + error);
  }
  if (count > max_named) log.warn(fmt::format("In all, {} files could not be read.", count));
}

std::vector<float> resampled_readings(std::span<const float> readings, int sensors, double ratio) {
  constexpr double max_ratio = 16;
  if (ratio > max_ratio)
    fail<InputError>("its rate is over ", max_ratio, " times lower than the one that is needed");
  const std::int64_t length = std::ssize(readings) / sensors;
  const auto wanted = static_cast<std::int64_t>(static_cast<double>(length) * ratio);
  // A triangular filter, which reaches one sample of the slower rate to each side.
  const double reach = std::max(1.0, 1 / ratio);
  std::vector<float> result(wanted * sensors);
  for (std::int64_t out = 0; out < wanted; ++out) {
    const double centre = static_cast<double>(out) / ratio;
    const std::int64_t first = std::max<std::int64_t>(0, std::llround(std::ceil(centre - reach))),
                       last = std::min<std::int64_t>(length - 1, std::llround(std::floor(centre + reach)));
    for (int sensor = 0; sensor < sensors; ++sensor) {
      double sum = 0, total = 0;
      for (std::int64_t in = first; in <= last; ++in) {
        const double weight = reach - std::abs(static_cast<double>(in) - centre);
        sum += weight * readings[in * sensors + sensor];
        total += weight;
      }
      result[out * sensors + sensor] = static_cast<float>(sum / total);
    }
  }
  return result;
}

}  // namespace snug
