// Recordings with their splits, and their features for whichever front end a network has.
#pragma once

#include <list>

#include <snug/data/images.hpp>
#include <snug/data/signal/recordings.hpp>
#include <snug/nn/graph/graph.hpp>

namespace snug {

/// Features are computed when they are first asked for, which only one thread may do at a time.
class SignalStore {
 public:
  /// `usual` gives the window by which examples are counted.
  SignalStore(RecordingSet set, FrontEnd usual, Fingerprints seen)
      : set_(std::move(set)), usual_(std::move(usual)), seen_(std::move(seen)) {}

  const RecordingSet& set() const { return set_; }
  const FrontEnd& usual() const { return usual_; }
  const Fingerprints& seen() const { return seen_; }

  /// How many windows fit side by side into a recording, at least one, and into all of a split.
  int examples_in(const Recording& recording) const;
  int examples_in(Part part) const;

  /// All frames of each recording outside the test split, by its index, and of the background noise.
  struct Tracks {
    FrontEnd front_end;
    std::vector<Features> recordings, noise;
  };
  const Tracks& tracks_for(const FrontEnd& front_end) const;

  /// The windows of a split that a device would classify, in the shape that `graph` takes. Of the training
  /// split there may be only a sample.
  const ImageSet& windows_for(const Graph& graph, Part part) const;

 private:
  struct Windows {
    Part part;
    ImageSet images;
  };

  /// At least one frame of them.
  std::vector<float> samples_for(const FrontEnd& front_end, const Recording& recording) const;
  ImageSet cut_windows(const Framing& framing, const MapShape& shape, Part part) const;

  RecordingSet set_;
  FrontEnd usual_;
  Fingerprints seen_;
  mutable std::list<Tracks> tracks_;
  mutable std::list<Windows> windows_;
};

/// What a `Dataset` of this task holds.
struct SignalExamples {
  const SignalStore* store;
  bool holds_out = true;  // the validation split; if not, training learns from that too
};

}  // namespace snug
