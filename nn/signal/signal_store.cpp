#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <snug/nn/signal/signal_store.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

int SignalStore::examples_in(const Recording& recording) const {
  return static_cast<int>(
      std::max<std::int64_t>(1, set_.length_of(recording) / (Index{usual_.frames} * usual_.hop)));
}

int SignalStore::examples_in(Part part) const {
  int count = 0;
  for (const Recording& recording : set_.recordings)
    count += recording.part == part ? examples_in(recording) : 0;
  return count;
}

std::vector<float> SignalStore::samples_for(const FrontEnd& front_end, const Recording& recording) const {
  std::vector<float> samples = set_.samples_of(recording, front_end.rate);
  const std::size_t channels = front_end.channels();
  while (samples.size() < front_end.frame_length * channels) {
    const bool repeats = !front_end.is_sound() && samples.size() >= channels;
    samples.push_back(repeats ? float{samples[samples.size() - channels]} : 0);
  }
  return samples;
}

const SignalStore::Tracks& SignalStore::tracks_for(const FrontEnd& front_end) const {
  if (const auto found = std::ranges::find(tracks_, front_end, &Tracks::front_end); found != tracks_.end())
    return *found;
  const auto features_of_all = [&](const std::vector<Recording>& recordings) {
    std::vector<Features> all(recordings.size());
    parallel_for(static_cast<int>(all.size()), [&](int i) {
      if (recordings[i].part != test_part)
        all[i] = features_of(front_end, samples_for(front_end, recordings[i]));
    });
    return all;
  };
  Tracks tracks{front_end};
  tracks.recordings = features_of_all(set_.recordings);
  tracks.noise = features_of_all(set_.noise);
  return tracks_.emplace_back(std::move(tracks));
}

const ImageSet& SignalStore::windows_for(const Graph& graph, Part part) const {
  const InputShape input = graph.task().input;
  const MapShape shape{input.height * input.runs_per_answer(), input.width, input.channels};
  for (const auto& [own_part, images] : windows_) {
    if (own_part == part && images.shape == shape && images.framing == input.framing) return images;
  }
  return windows_.emplace_back(Windows{part, cut_windows(input.framing, shape, part)}).images;
}

ImageSet SignalStore::cut_windows(const Framing& framing, const MapShape& shape, Part part) const {
  constexpr std::size_t enough_training_recordings = 4000;
  const FrontEnd& front_end = framing.front_end.value();
  std::vector<const Recording*> recordings;
  for (const Recording& recording : set_.recordings) {
    if (recording.part == part) recordings.push_back(&recording);
  }
  if (part == train_part && recordings.size() > enough_training_recordings) {
    std::ranges::stable_sort(recordings, {}, &Recording::fingerprint);
    recordings.resize(enough_training_recordings);
  }

  struct Cut {
    Features windows;
    std::vector<std::int64_t> ends;
  };
  std::vector<Cut> cuts(recordings.size());
  parallel_for(static_cast<int>(cuts.size()), [&](int i) {
    WindowStream stream(front_end, [&](const Features& window, std::int64_t end) {
      cuts[i].windows.insert(cuts[i].windows.end(), window.begin(), window.end());
      cuts[i].ends.push_back(end);
    });
    stream.push(samples_for(front_end, *recordings[i]));
    stream.finish();
  });

  ImageSet images{.shape = shape, .classes = set_.classes, .framing = framing};
  std::map<std::string, int> groups;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const Recording& recording = *recordings[i];
    images.pixels.insert(images.pixels.end(), cuts[i].windows.begin(), cuts[i].windows.end());
    for (const std::int64_t end : cuts[i].ends) {
      const auto first =
          static_cast<double>(std::max<std::int64_t>(0, end - front_end.samples_in(front_end.frames)));
      const auto start = static_cast<double>(recording.start);
      const bool is_whole_file = cuts[i].ends.size() == 1 && recording.start == 0;
      images.files.push_back(
          is_whole_file ? recording.file
          : set_.rate > 0 && front_end.rate > 0
              ? fmt::format("{} at {:.2f} s", recording.file, start / set_.rate + first / front_end.rate)
              : fmt::format("{} at reading {}", recording.file, start + first + 1));
      images.labels.push_back(recording.label);
      images.groups.push_back(
          groups.emplace(fmt::format("{} {}", recording.label, recording.source), images.size() - 1)
              .first->second);
    }
  }
  return images;
}

}  // namespace snug
