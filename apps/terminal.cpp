#include <algorithm>
#include <iostream>
#include <utility>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <snug/apps/terminal.hpp>
#include <snug/apps/units.hpp>

namespace snug {
namespace {

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string printable(const std::string& text) {
  std::string shown;
  unsigned char previous = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool second_set =
        std::exchange(previous, byte) == 0xC2 && byte >= 0x80 && byte < 0xA0;  // U+0080 to U+009F
    if (second_set) shown.pop_back();
    shown += byte < 0x20 || byte == 0x7F || second_set ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown;
}

std::string shell_quoted(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  return fmt::format("'{}'", fmt::join(split(text, '\''), "'\\''"));
}

void say(const std::string& line) { std::cerr << printable(line) + '\n'; }

Progress::Progress(std::string label, std::string unit, double seconds)
    : label_(std::move(label)),
      unit_(std::move(unit)),
      interactive_(isatty(STDERR_FILENO) != 0),
      seconds_(seconds) {}

Progress::~Progress() { erase(); }

void Progress::erase() {
  if (std::exchange(drawn_, false)) std::cerr << "\r\033[K";
}

void Progress::update(double fraction, int units_done, const std::string& detail) {
  const double now = clock_.seconds();
  if (now - shown_at_ < (interactive_ ? 0.1 : 30) || fraction <= 0) return;
  shown_at_ = now;
  if (seconds_ > 0) fraction = std::min(now / seconds_, 1.0);
  const double rate = units_done / now;
  const std::string figures =
      fmt::format("{:3.0f}%  {:.{}f} {}/s  {} left  {}", 100 * fraction, rate, rate < 100 ? 1 : 0, unit_,
                  format_clock(now * (1 - fraction) / fraction), detail);
  if (!interactive_) return say(label_ + " " + figures);
  constexpr int width = 20;
  const std::string line = fmt::format(
      "{} [{:<{}}] {}", label_, std::string(static_cast<std::size_t>(fraction * width), '#'), width, figures);
  std::cerr << '\r' + line.substr(0, terminal_width() - 1) + "\033[K";
  drawn_ = true;
}

void Progress::note(const std::string& line) {
  erase();
  say(line);
}

}  // namespace snug
