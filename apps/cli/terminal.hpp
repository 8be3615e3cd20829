// Progress and messages. They go to standard error, which leaves standard output to the results.
#pragma once

#include <string>
#include <vector>

#include <snug/nn/reporting/formatting.hpp>
#include <snug/nn/reporting/observer.hpp>

namespace snug {

/// With control characters, changes of direction and bytes that are not UTF-8 shown as escapes, so that text
/// from a file cannot drive the terminal.
std::string printable(const std::string& text);

/// A line that stays, above any progress bar.
void say(const std::string& line);
/// Says `line` unless it was said before, and keeps it for the result's JSON and the report.
void warn(const std::string& line);
const std::vector<std::string>& warnings();

/// Says notes and warnings, and shows progress: in a terminal as a bar with the speed and the time left, and
/// otherwise as a plain line now and then.
const Observer& terminal();

}  // namespace snug
