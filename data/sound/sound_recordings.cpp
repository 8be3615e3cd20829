#include <algorithm>

#include <snug/data/layout/photo_layout.hpp>
#include <snug/data/signal/people.hpp>
#include <snug/data/sound/sound_file.hpp>
#include <snug/data/sound/sound_recordings.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

namespace fs = std::filesystem;

constexpr double max_samples_in_file = 2e8, max_samples_in_all = 2e9;  // the latter take 4 GB

/// If only some files had high frequencies, a network could tell them by that. So the rate is one that nearly
/// all of them reach.
double rate_for(const std::vector<SoundHeader>& headers) {
  std::vector<double> rates;
  for (const SoundHeader& header : headers) {
    if (header.rate > 0) rates.push_back(header.rate);
  }
  const double usual = quantile(rates, 0.1);
  return usual >= 16000 ? 16000 : std::min(usual, 8000.0);
}

void require_room(const fs::path& folder, const std::vector<SoundHeader>& headers, double rate) {
  double seconds = 0;
  for (const SoundHeader& header : headers) seconds += header.seconds;
  if (seconds * rate > max_samples_in_all)
    fail<InputError>(folder.string(), ": ", std::llround(seconds / 3600),
                     " hours of sound are over the limit of ", std::llround(max_samples_in_all / rate / 3600),
                     " at ", rate, " Hz; take fewer files, or a lower --sample-rate");
}

void require_short(double samples) {
  if (samples > max_samples_in_file)
    fail<InputError>("over the limit of ", std::llround(max_samples_in_file / 1e6),
                     " million samples in one file; cut it up");
}

void decode_into(Recording& recording, const fs::path& file, double own_rate, double rate) {
  std::vector<float> samples;
  stream_sound(file, 0, [&](std::span<const float> block) {
    samples.insert(samples.end(), block.begin(), block.end());
    require_short(static_cast<double>(samples.size()) *
                  std::max(1.0, rate / own_rate));  // a header may understate it
  });
  if (samples.empty()) fail<InputError>("it holds no samples");
  recording.sound = to_16_bits(samples);
  recording.fingerprint =
      fingerprint({reinterpret_cast<const char*>(recording.sound.data()), 2 * recording.sound.size()});
  if (rate != own_rate) recording.sound = to_16_bits(resampled_sound(samples, own_rate, rate));
}

/// From any `background_noise_folder` that lies beside the classes or the splits.
std::vector<fs::path> noise_files(const fs::path& root) {
  std::vector<fs::path> files = visible_files(root);
  std::erase_if(files, [&](const fs::path& file) {
    const fs::path inner = file.lexically_relative(root);
    return !is_sound_name(file) || std::ranges::count(inner, background_noise_folder) == 0 ||
           part_named(*inner.begin()) == test_part;
  });
  return files;
}

}  // namespace

RecordingSet read_sounds(const fs::path& folder, const SignalOptions& options, const std::string& encoding,
                         const ReadingLog& log) {
  if (!options.label.empty())
    fail<InputError>("--label names a column of a sensor's readings, and this is sound");
  const Medium sounds{is_sound_name, "sound",
                      "give each class a folder of its own, such as sounds/yes and sounds/no"};
  const PhotoLayout layout = find_examples(folder, sounds, encoding);
  for (const fs::path& table : layout.tables) log.note("Labels from " + table.string() + ".");
  for (const std::string& warning : layout.warnings) log.warn(warning);

  std::vector<PhotoFile> files = layout.files;
  for (const fs::path& file : noise_files(folder)) files.push_back({file});
  const auto count = static_cast<int>(files.size());
  std::vector<SoundHeader> headers(count);
  std::vector<std::string> errors = read_each(count,
                                              [&](int i) {
                                                const SoundHeader header = read_sound_header(files[i].path);
                                                require_short(header.seconds * header.rate);
                                                headers[i] = header;
                                              },
                                              {});
  if (std::ranges::count(errors, "") == 0) fail<InputError>(files[0].path.string(), ": ", errors[0]);

  RecordingSet set{.classes = layout.classes};
  set.rate = options.front_end ? options.front_end->rate : options.rate.value_or(rate_for(headers));
  FrontEnd{.rate = set.rate, .frame_length = 8, .bands = 1}.validate();
  require_room(folder, headers, set.rate);
  std::vector<Recording> all(count);
  errors = read_each(
      count,
      [&](int i) {
        const PhotoFile& file = files[i];
        all[i] = {.file = file.path.lexically_relative(folder), .label = file.label, .part = file.part};
        if (!errors[i].empty()) throw InputError(errors[i]);
        decode_into(all[i], file.path, headers[i].rate, set.rate);
      },
      log);
  for (int i = 0; i < count; ++i) {
    if (errors[i].empty()) {
      (i < std::ssize(layout.files) ? set.recordings : set.noise).push_back(std::move(all[i]));
    } else {
      errors[i] = all[i].file + ": " + errors[i];
    }
  }
  warn_of_unread(errors, log);
  find_sources(set);
  find_people(set, options.group, log);
  return set;
}

}  // namespace snug
