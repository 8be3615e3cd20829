#pragma once

#include <optional>

#include <snug/data/signal/front_end.hpp>

namespace snug {

/// What a user may say about recordings of sound or sensors. What is left out follows the data.
struct SignalOptions {
  std::optional<double> window_seconds;
  std::optional<int> window_samples;
  std::optional<double> rate;  // samples a second: that sound is brought to, or that readings were taken at
  /// Who was recorded: a column, a field of the files' names by its number, "folder", a regular expression on
  /// their paths, or "none".
  std::string group;
  std::string label;  // a column, by its name or its number

  /// That of a trained model. It decides the window, the rate and the sensors.
  std::optional<FrontEnd> front_end;

  bool is_set() const { return window_seconds || window_samples || rate || !group.empty() || !label.empty(); }
};

}  // namespace snug
