// Numbers and paths as people read them.
#pragma once

#include <cstdint>
#include <string>

namespace snug {

/// 4,394,710
std::string with_commas(std::int64_t number);
/// 31.5 kB or 4.012 MB, in powers of 1000.
std::string format_bytes(double bytes);
/// 1:05 or 2:01:05
std::string format_clock(double seconds);
/// `text` as one word of a shell command.
std::string shell_quoted(const std::string& text);

}  // namespace snug
