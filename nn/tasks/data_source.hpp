// Where the data is, and how to read it.
#pragma once

#include <snug/data/corpus.hpp>
#include <snug/data/fingerprints.hpp>
#include <snug/data/framing.hpp>
#include <snug/data/signal/recording_files.hpp>
#include <snug/data/signal/signal_options.hpp>

namespace snug {

/// What is wanted of a picture model's input. What is left out follows the data.
struct InputOptions {
  int height = 0, width = 0;
  std::optional<Frame> frame;
  bool grey = false;
  bool square = false;  // photos are, unless there is a width
  bool fixed = false;   // by an architecture, whose size holds even if pictures must be enlarged

  /// A camera's frame. Photos are cropped to its proportions, and the heights that are tried end at its own.
  std::optional<MapShape> camera;

  /// For pictures of other proportions than the model's.
  Frame frame_or_default() const { return frame.value_or(camera ? Frame::crop : Frame::squash); }
  /// Exactly this input.
  static InputOptions of(const InputShape& input);
  /// With what `other` wants wherever this wants nothing.
  InputOptions or_else(const InputOptions& other) const;
};

struct DataSource {
  std::string
      path;  // a folder of labelled photos or recordings, CIFAR or IDX files, a table of readings, or text
  CorpusSettings text;
  InputOptions input;
  bool text_by_position = false;  // see load_corpus_by_position
  Fingerprints earlier;           // `Model::seen` of a model that goes on learning from this data
  SignalOptions signal;

  bool looks_like_text() const;
  bool looks_like_photos() const;
  SignalFiles signal_files() const;
  /// Each throws an InputError if the data or an option is of another kind.
  void require_signals() const;
  void require_text() const;
  void require_pictures() const;
  /// Reads the data as version 1 of a run or of shared weights did: photos cropped, and text split by
  /// position.
  void keep_first_defaults();

  // Caches, since finding out walks the whole folder.
  mutable std::optional<bool> holds_photos;
  mutable std::optional<SignalFiles> holds_signals;
};

}  // namespace snug
