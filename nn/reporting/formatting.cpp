#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include <snug/nn/reporting/formatting.hpp>

namespace snug {

std::string with_commas(std::int64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string format_bytes(double bytes) {
  if (bytes >= 1e9) return fmt::format("{:.4g} GB", bytes / 1e9);
  return bytes < 1e6 ? fmt::format("{:.4g} kB", bytes / 1e3) : fmt::format("{:.4g} MB", bytes / 1e6);
}

std::string format_clock(double seconds) {
  const long long whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string shell_quoted(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace snug
