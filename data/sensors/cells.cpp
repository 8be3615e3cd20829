#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <memory>
#include <set>

#include <snug/data/io/folders.hpp>
#include <snug/data/sensors/cells.hpp>

namespace snug {
namespace {

constexpr std::size_t longest_number = 64;

std::optional<double> plain_number(std::string_view text) {
  double number = 0;
  const char *const first = std::to_address(text.begin()), *const end = std::to_address(text.end());
  const auto [rest, error] = std::from_chars(first, end, number);
  return error == std::errc() && rest == end && std::abs(number) < 1e30 ? std::optional(number)
                                                                        : std::nullopt;
}

/// Days since 1970, for year-month-day or day-month-year. Any other date counts as 0, which at worst makes a
/// gap of midnight.
double days_of(std::string_view date) {
  std::array<int, 3> parts{};
  const char *next = date.data(), *const end = next + date.size();
  for (int& part : parts) next = std::min(std::from_chars(next, end, part).ptr + 1, end);
  if (parts[0] <= 31) std::swap(parts[0], parts[2]);
  const std::chrono::year_month_day day{std::chrono::year(parts[0]), std::chrono::month(parts[1]),
                                        std::chrono::day(parts[2])};
  return day.ok() ? static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count()) : 0;
}

}  // namespace

std::optional<double> parse_reading(std::string_view cell) {
  if (const std::optional<double> number = plain_number(cell)) return number;
  if (cell.empty() || cell.size() > longest_number) return std::nullopt;
  // Loggers end their lines with a semicolon, and put a tab after each comma.
  std::string text(cell.substr(0, cell.find_last_not_of(",; ") + 1));
  for (const auto& [from, to] : {std::pair<std::string_view, const char*>{"\xE2\x88\x92", "-"},
                                 {"\xC2\xA0", ""},
                                 {"\xE2\x80\xAF", ""}}) {  // a minus sign, and spaces that do not break
    for (std::size_t at = 0; (at = text.find(from)) != std::string::npos;) text.replace(at, from.size(), to);
  }
  if (text.starts_with('+')) text.erase(0, 1);
  // Spreadsheets may write -1 as (1) or 1-.
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2) + '-';
  if (text.ends_with('-')) std::rotate(text.rbegin(), text.rbegin() + 1, text.rend());
  // Of a point and a comma, the later one comes before the decimals, and the other groups thousands.
  if (const std::size_t comma = text.rfind(','), point = text.rfind('.'); comma != std::string::npos) {
    std::erase(text, point == std::string::npos || point < comma ? '.' : ',');
    std::ranges::replace(text, ',', '.');
  }
  return plain_number(text);
}

std::optional<double> parse_clock(std::string_view cell) {
  constexpr double seconds_per_day = 86400;
  const std::size_t colon = cell.find(':');
  if (colon == std::string_view::npos || colon == 0 || cell.size() > longest_number) return std::nullopt;
  const std::size_t start = cell.find_last_not_of("0123456789", colon - 1) + 1;
  std::string_view clock = cell.substr(start, cell.find_first_not_of("0123456789:.,", start) - start);
  double seconds = 0;
  for (int place = 0; !clock.empty(); ++place) {
    const std::string_view part = clock.substr(0, clock.find(':'));
    const std::optional<double> number = parse_reading(part);
    if (!number) return std::nullopt;
    seconds = place < 3 ? 60 * seconds + *number : seconds + *number / 1000;  // as in 12:00:03:250
    clock.remove_prefix(std::min(part.size() + 1, clock.size()));
  }
  return seconds + seconds_per_day * days_of(cell.substr(0, start));
}

bool is_missing_value(std::string_view cell) {
  static const std::set<std::string> words{"",     "nan", "-nan", "na", "n/a", "#n/a", "null",
                                           "none", "-",   "--",   "?",  "inf", "-inf", "ovf"};
  return cell.size() <= 4 && words.contains(lower_case(std::string(cell)));
}

}  // namespace snug
