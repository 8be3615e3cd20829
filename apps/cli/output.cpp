#include <iostream>

#include <snug/apps/cli/output.hpp>
#include <snug/apps/cli/terminal.hpp>

namespace snug {

void print(const Summary& summary, bool as_json) {
  if (as_json) {
    Json result = summary.json;
    if (!result.contains("warnings")) result["warnings"] = warnings();  // a finished run has its own
    std::cout << to_text(result) << '\n';
  }
  for (std::size_t i = 0; !as_json && i < summary.lines.size(); ++i)
    std::cout << printable(summary.lines[i]) << '\n';
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

}  // namespace snug
