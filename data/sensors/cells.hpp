// What one cell of a table of readings means.
#pragma once

#include <optional>
#include <string_view>

namespace snug {

/// A finite number, with a point or a comma before its decimals.
std::optional<double> parse_reading(std::string_view cell);

/// A time of day, perhaps after a date, in seconds: "2024-05-01T12:00:03.25Z", "01.05.2024 12:00:03,25" or
/// "00:03.25". Only the differences between such times mean anything.
std::optional<double> parse_clock(std::string_view cell);

/// Whether a cell says that there is no value, as "", "NaN" and "n/a" do.
bool is_missing_value(std::string_view cell);

}  // namespace snug
