#include <algorithm>
#include <iostream>
#include <utility>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include <snug/apps/cli/terminal.hpp>
#include <snug/tensor/stopwatch.hpp>

namespace snug {
namespace {

std::vector<std::string> given_warnings;
bool bar_is_drawn = false;

void erase_bar() {
  if (std::exchange(bar_is_drawn, false)) std::cerr << "\r\033[K";
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// The progress of one stage.
class ProgressBar {
 public:
  void update(const Progress& progress);

 private:
  struct Point {
    double seconds, fraction;
    int units;
  };

  std::optional<Point> first_;
  bool interactive_ = isatty(STDERR_FILENO) != 0;
  Stopwatch clock_;
  double shown_at_ = 0;
};

void ProgressBar::update(const Progress& progress) {
  constexpr double seconds_between_bars = 0.1, seconds_between_lines = 30;
  double fraction = progress.fraction;
  const double now = clock_.seconds();
  if (!first_) first_ = {now, fraction, progress.units_done};  // a resumed run does not start from nothing
  if (now - std::max(shown_at_, first_->seconds) <
      (interactive_ ? seconds_between_bars : seconds_between_lines))
    return;
  const double elapsed = now - first_->seconds, speed = (progress.units_done - first_->units) / elapsed;
  const bool by_clock = progress.seconds && first_->fraction < 0.01;
  if (!by_clock && fraction <= first_->fraction) return;
  const double left = by_clock ? std::max(*progress.seconds - now, 0.0)
                               : elapsed * (1 - fraction) / (fraction - first_->fraction);
  if (by_clock) fraction = std::min(now / *progress.seconds, 1.0);
  shown_at_ = now;
  const std::string figures =
      fmt::format("{:3.0f}%  {} left{}  {:.{}f} {}/s", 100 * fraction, format_clock(left), progress.detail,
                  speed, speed < 100 ? 1 : 0, progress.unit);
  if (!interactive_) return say(progress.stage + " " + figures);
  constexpr int width = 16;
  const std::string line =
      fmt::format("{} [{:<{}}] {}", progress.stage,
                  std::string(static_cast<std::size_t>(fraction * width), '#'), width, figures);
  std::cerr << '\r' + line.substr(0, terminal_width() - 1) + "\033[K";
  bar_is_drawn = true;
}

void show_progress(const Progress& progress) {
  static std::optional<ProgressBar> bar;
  if (progress.has_ended) {
    bar.reset();
    erase_bar();
  } else if (bar) {
    bar->update(progress);
  } else {
    bar.emplace();
  }
}

}  // namespace

std::string printable(const std::string& text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size();) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at);
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size() - at), &code);
    const bool turns_direction = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    if (length < 1 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC) {
      shown += fmt::format("\\x{:02x}", length < 1 ? bytes[0] : code);
    } else {
      shown += turns_direction || code == 0xFFFE || code == 0xFFFF ? fmt::format("\\u{:04x}", code)
                                                                   : text.substr(at, length);
    }
    at += length < 1 ? 1 : length;
  }
  return shown;
}

void say(const std::string& line) {
  erase_bar();
  std::cerr << printable(line) + '\n';
}

void warn(const std::string& line) {
  if (std::ranges::count(given_warnings, line) > 0) return;
  given_warnings.push_back(line);
  say(line);
}

const std::vector<std::string>& warnings() { return given_warnings; }

const Observer& terminal() {
  static const Observer observer{say, warn, show_progress};
  return observer;
}

}  // namespace snug
