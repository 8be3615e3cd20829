// Progress and messages. They go to standard error, which leaves standard output to the results.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <snug/tensor/stopwatch.hpp>

namespace snug {

/// With control characters, changes of direction and bytes that are not UTF-8 shown as escapes, so that text
/// from a file cannot drive the terminal.
std::string printable(const std::string& text);
/// As one word of a shell command.
std::string shell_quoted(const std::string& text);

/// A line that stays, above any progress bar.
void say(const std::string& line);
/// Says `line` unless it was said before, and keeps it for the result's JSON and the report.
void warn(const std::string& line);
const std::vector<std::string>& warnings();

/// In a terminal, a bar with the rate and the time left. Piped, the same as a plain line now and then.
class Progress {
 public:
  /// `seconds` is how long the work will take, if that is known.
  Progress(std::string label, std::string unit, double seconds = 0);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `detail` starts with its own spaces.
  void update(double fraction, int units_done, const std::string& detail = "");

 private:
  struct Point {
    double seconds, fraction;
    int units;
  };

  std::optional<Point> first_;

  std::string label_, unit_;
  bool interactive_;
  Stopwatch clock_;
  double seconds_, shown_at_ = 0;
};

}  // namespace snug
