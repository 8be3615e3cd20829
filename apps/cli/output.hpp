// A command's result, on standard output.
#pragma once

#include <snug/nn/reporting/summary.hpp>

namespace snug {

/// As one JSON object with the warnings so far, or as lines.
void print(const Summary& summary, bool as_json);

}  // namespace snug
