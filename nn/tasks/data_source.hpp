// --data, and the options that say how it is read.
#pragma once

#include <snug/apps/cli/command_line.hpp>
#include <snug/data/corpus.hpp>
#include <snug/nn/graph/graph.hpp>

namespace snug {

/// What is wanted of a picture model's input. What is left out follows the data.
struct InputOptions {
  int height = 0, width = 0;
  std::optional<Frame> frame;
  bool grey = false;
  bool square = false;  // photos are, unless there is a width
  bool fixed = false;   // by an architecture, whose size holds even if pictures must be enlarged

  /// Exactly this input.
  static InputOptions of(const InputShape& input);
  /// With what `other` wants wherever this wants nothing.
  InputOptions or_else(const InputOptions& other) const;
};

class DataOptions {
 public:
  std::string path;
  CorpusSettings text;
  InputOptions input;
  bool text_by_position = false;  // see load_corpus_by_position

  /// `cutting` adds the options that a trained model has fixed already.
  std::vector<Option> options(bool required, bool cutting = true);
  /// Whether it is text, for commands that have no network to tell them.
  bool looks_like_text() const;
  bool looks_like_photos() const;
  /// Each throws an InputError if the data or an option is of the other kind.
  void require_text() const;
  void require_pictures() const;
  /// Reads the data as version 1 of a run or of shared weights did: photos cropped, and text split by
  /// position.
  void keep_first_defaults();
  /// For when there is no data: 32x32 RGB with 10 classes, or 10,000 words.
  Task usual_task(bool is_text) const;

 private:
  mutable std::optional<bool> holds_photos_;  // finding out walks the whole folder
};

}  // namespace snug
