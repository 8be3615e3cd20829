#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <set>

#if SNUG_SOUND
#include <mutex>

#include <sndfile.h>
#include <soxr.h>
#endif

#include <snug/data/io/folders.hpp>
#include <snug/data/sound/sound_file.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

bool is_sound_name(const std::filesystem::path& file) {
  static const std::set<std::string> extensions{".wav", ".wave", ".flac", ".ogg",  ".oga", ".opus",
                                                ".mp3", ".aif",  ".aiff", ".aifc", ".au",  ".caf",
                                                ".w64", ".m4a",  ".aac",  ".wma"};
  return extensions.contains(lower_case(file.extension()));
}

std::vector<std::int16_t> to_16_bits(std::span<const float> samples) {
  std::vector<std::int16_t> result(samples.size());
  std::ranges::transform(samples, result.begin(), [](float sample) {
    const float scaled = std::clamp(sample * full_scale_sample, -full_scale_sample, full_scale_sample - 1);
    return static_cast<std::int16_t>(scaled + std::copysign(0.5F, scaled));
  });
  return result;
}

#if SNUG_SOUND
namespace {

struct OpenSound {
  explicit OpenSound(const std::filesystem::path& file) {
    constexpr int lowest_rate = 100, highest_rate = 1'000'000;
    static std::mutex opening;  // the cause of a failure is global
    const std::scoped_lock lock(opening);
    handle.reset(sf_open(file.c_str(), SFM_READ, &info));
    if (!handle)
      fail<InputError>("not a readable sound, such as WAV, FLAC or Ogg (", sf_strerror(nullptr), ")");
    if (info.samplerate < lowest_rate || info.samplerate > highest_rate)
      fail<InputError>("its rate of ", info.samplerate, " Hz is outside ", lowest_rate, " to ", highest_rate);
  }

  SF_INFO info{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> handle{nullptr, sf_close};
};

class Resampler {
 public:
  Resampler(double from_rate, double to_rate)
      : handle_(soxr_create(from_rate, to_rate, 1, nullptr, nullptr, nullptr, nullptr), soxr_delete) {
    if (!handle_) throw std::bad_alloc();
  }

  /// An empty block ends the sound, and brings out what the filter still holds.
  void push(std::span<const float> block, const OnSamples& on_samples) {
    const bool is_end = block.empty();
    for (std::size_t made = 1; is_end ? made > 0 : !block.empty();) {
      std::size_t used = 0;
      if (const char* error = soxr_process(handle_.get(), is_end ? nullptr : block.data(), block.size(),
                                           &used, output_.data(), output_.size(), &made))
        fail<InputError>("it cannot be resampled (", error, ")");
      on_samples(std::span(output_).first(made));
      block = block.subspan(used);
    }
  }

 private:
  std::unique_ptr<soxr, void (*)(soxr_t)> handle_;
  std::vector<float> output_ = std::vector<float>(4096);
};

}  // namespace

SoundHeader read_sound_header(const std::filesystem::path& file) {
  const SF_INFO info = OpenSound(file).info;
  const bool knows_length = info.frames != SF_COUNT_MAX;
  return {1.0 * info.samplerate, knows_length ? static_cast<double>(info.frames) / info.samplerate : 0};
}

void stream_sound(const std::filesystem::path& file, double rate, const OnSamples& on_samples) {
  const OpenSound sound(file);
  const std::size_t channels = sound.info.channels;
  const int block = file == "-" ? sound.info.samplerate / 50 : 4096;  // a live stream must not wait long
  std::optional<Resampler> resampler;
  if (rate > 0 && rate != sound.info.samplerate) resampler.emplace(sound.info.samplerate, rate);
  std::vector<float> interleaved(block * channels), mono;
  do {
    mono.resize(sf_readf_float(sound.handle.get(), interleaved.data(), block));
    if (sf_error(sound.handle.get()) != SF_ERR_NO_ERROR)
      fail<InputError>("damaged (", sf_strerror(sound.handle.get()), ")");
    for (const float* first = interleaved.data(); float& sample : mono) {
      sample = std::accumulate(first, first + channels, 0.0F) / static_cast<float>(channels);
      first += channels;
      if (!(std::abs(sample) < 100))
        fail<InputError>("it holds the sample ", sample, ", where sound lies within -1 to 1");
    }
    resampler ? resampler->push(mono, on_samples) : on_samples(mono);
  } while (!mono.empty());
}

std::vector<float> resampled_sound(std::span<const float> samples, double from_rate, double to_rate) {
  std::vector<float> result;
  const auto append = [&](std::span<const float> block) {
    result.insert(result.end(), block.begin(), block.end());
  };
  Resampler resampler(from_rate, to_rate);
  if (!samples.empty()) resampler.push(samples, append);
  resampler.push({}, append);
  return result;
}

#else
namespace {

[[noreturn]] void refuse_sound() {
  fail<InputError>(
      "this snug was built without sound; install libsndfile1-dev and libsoxr-dev, and build it with "
      "-DSNUG_SOUND=ON");
}

}  // namespace

SoundHeader read_sound_header(const std::filesystem::path& /*file*/) { refuse_sound(); }
void stream_sound(const std::filesystem::path& /*file*/, double /*rate*/, const OnSamples& /*on_samples*/) {
  refuse_sound();
}
std::vector<float> resampled_sound(std::span<const float> /*samples*/, double /*from_rate*/,
                                   double /*to_rate*/) {
  refuse_sound();
}
#endif

}  // namespace snug
