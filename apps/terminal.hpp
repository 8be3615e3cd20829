// Progress and messages. They go to standard error, which leaves standard output to the results.
#pragma once

#include <optional>
#include <string>

#include <snug/tensor/stopwatch.hpp>

namespace snug {

/// With control characters, changes of direction and bytes that are not UTF-8 shown as escapes, so that text
/// from a file cannot drive the terminal.
std::string printable(const std::string& text);
/// As one word of a shell command.
std::string shell_quoted(const std::string& text);

void say(const std::string& line);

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
  /// A line that stays, above the bar.
  void note(const std::string& line);

 private:
  struct Point {
    double seconds, fraction;
    int units;
  };

  void erase();

  std::optional<Point> first_;

  std::string label_, unit_;
  bool interactive_, drawn_ = false;
  Stopwatch clock_;
  double seconds_, shown_at_ = 0;
};

}  // namespace snug
