#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/data/sensors/sensor_recordings.hpp>
#include <snug/data/signal/front_end_choice.hpp>
#include <snug/data/signal/recording_splits.hpp>
#include <snug/data/sound/sound_recordings.hpp>
#include <snug/nn/reporting/formatting.hpp>
#include <snug/nn/signal/signal_reading.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

ReadingLog log_to(const Observer& observer) {
  return {.note = [&](const std::string& line) { observer.note(line); },
          .warn = [&](const std::string& line) { observer.warn(line); }};
}

RecordingSet read_recordings(const DataSource& source, const SignalOptions& options,
                             const Observer& observer) {
  source.require_signals();
  const bool is_sound = source.signal_files() == SignalFiles::sound;
  if (options.front_end && options.front_end->is_sound() != is_sound)
    fail<InputError>(source.path, ": holds ", is_sound ? "sound" : "readings of sensors",
                     ", and the model takes ", to_string(*options.front_end));
  if (options.front_end && (options.window_seconds || options.window_samples || (is_sound && options.rate)))
    fail<InputError>("a trained model keeps its --window, and for sound its --sample-rate");
  StageProgress progress(observer, "reading", "files");
  ReadingLog log = log_to(observer);
  log.progress = [&](int done, int all) { progress.update(1.0 * done / all, done); };
  return (is_sound ? read_sounds : read_sensors)(source.path, options, source.text.encoding, log);
}

/// Scraps between two gaps or two labels show too little of their class.
void drop_scraps(RecordingSet& set, std::int64_t window, const Observer& observer) {
  constexpr double fewest_samples = 4;
  if (set.sensors.empty() || set.recordings.empty()) return;
  std::vector<double> lengths;
  for (const Recording& recording : set.recordings)
    lengths.push_back(static_cast<double>(set.length_of(recording)));
  const double enough = std::max(std::min(static_cast<double>(window), median(lengths)) / 2, fewest_samples);
  const std::size_t scraps = std::erase_if(
      set.recordings, [&](const Recording& own) { return static_cast<double>(set.length_of(own)) < enough; });
  if (scraps > 0)
    observer.warn(fmt::format("Left out {} stretches of under {:.0f} readings.",
                              with_commas(static_cast<Index>(scraps)), std::ceil(enough)));
}

std::vector<int> recordings_by_class(const RecordingSet& set, std::optional<Part> part) {
  std::vector<int> counts(set.classes.size());
  for (const Recording& recording : set.recordings)
    counts[recording.label] += part.value_or(recording.part) == recording.part ? 1 : 0;
  return counts;
}

/// Such as the label of one stray row.
void drop_empty_classes(RecordingSet& set, const Observer& observer) {
  const std::vector<int> counts = recordings_by_class(set, {});
  std::vector<int> new_labels;
  for (std::size_t label = 0; const std::string& name : std::exchange(set.classes, {})) {
    new_labels.push_back(static_cast<int>(set.classes.size()));
    if (counts[label++] > 0) {
      set.classes.push_back(name);
    } else {
      observer.warn("Left out the class '" + name + "': it has no usable recording.");
    }
  }
  for (Recording& recording : set.recordings) recording.label = new_labels[recording.label];
}

void require_training_classes(const RecordingSet& set) {
  const std::vector<int> counts = recordings_by_class(set, train_part);
  if (std::ssize(counts) - std::ranges::count(counts, 0) < 2)
    fail<InputError>(
        "at least two classes need recordings to train on. In a table, each sample is a row, and the rows of "
        "a recording follow each other");
  if (const auto empty = std::ranges::find(counts, 0); empty != counts.end())
    fail<InputError>("the class '", set.classes[empty - counts.begin()], "' has no recording to train on");
}

void describe_splits(const SignalStore& store, const Observer& observer) {
  const RecordingSet& set = store.set();
  const std::vector<int> all = recordings_by_class(set, {}), tested = recordings_by_class(set, test_part);
  std::vector<std::string> classes;
  for (std::size_t label = 0; label < all.size(); ++label) {
    classes.push_back(fmt::format("{} ({})", set.classes[label], with_commas(all[label])));
    if (tested[label] == 0)
      observer.warn("No test recording is of the class '" + set.classes[label] +
                    "', so the score says nothing about it.");
  }
  observer.note(fmt::format("{} classes: {}.", classes.size(), fmt::join(classes, ", ")));
  const auto count = [&](Part part) {
    return with_commas(std::ranges::count(set.recordings, part, &Recording::part));
  };
  observer.note(
      fmt::format("{} training, {} validation and {} test recordings{}.", count(train_part),
                  count(validation_part), count(test_part),
                  set.noise.empty() ? "" : fmt::format(", and {} of background noise", set.noise.size())));
  const int window = store.usual().frames * store.usual().hop;
  observer.note(set.rate > 0 ? fmt::format("Windows of {:.3g} s.", window / set.rate)
                             : fmt::format("Windows of {} samples.", window));
}

}  // namespace

SignalStore read_signals(const DataSource& source, const Observer& observer) {
  const SignalOptions& options = source.signal;
  RecordingSet set = read_recordings(source, options, observer);
  try {
    const std::int64_t window = choose_window(set, options);
    drop_scraps(set, window, observer);
    drop_empty_classes(set, observer);
    require_training_classes(set);
    FrontEnd usual = options.front_end ? *options.front_end : usual_front_end(set.rate, window, set.sensors);
    Fingerprints seen =
        complete_splits(set, Index{usual.frames} * usual.hop, source.earlier, log_to(observer));
    if (!options.front_end) calibrate_sensors(set);
    usual.sensors = set.sensors;
    SignalStore store(std::move(set), std::move(usual), std::move(seen));
    describe_splits(store, observer);
    return store;
  } catch (const InputError& error) {
    fail<InputError>(source.path, ": ", error.what());
  }
}

SignalStore read_unseen_signals(const DataSource& source, const Model& model, const Observer& observer) {
  SignalOptions options = source.signal;
  const FrontEnd& front_end = options.front_end.emplace(model.graph[0].framing.front_end.value());
  RecordingSet set = read_recordings(source, options, observer);
  const std::int64_t window = Index{front_end.frames} * front_end.hop;
  drop_scraps(set, window, observer);
  drop_empty_classes(set, observer);
  test_on_unseen(set, window, model.seen);
  const auto unseen = std::ranges::count(set.recordings, test_part, &Recording::part);
  if (unseen == 0)
    fail<InputError>(source.path, ": the model has learnt from all of these recordings, so none can test it");
  observer.note(fmt::format("Scoring {} recordings.", with_commas(unseen)));
  return {std::move(set), front_end, model.seen};
}

}  // namespace snug
