#pragma once

#include <snug/nn/io/json.hpp>

#include "support.hpp"

namespace snug::test {

struct Outcome {
  int status;
  std::string out, err;

  Json json() const;
  /// Checks for exit status 2 and a single line that holds `cause`.
  void check_refused(const std::string& cause) const;
};

/// A folder to run the real program in, with a small data set in "data".
class Workplace : public TemporaryFolder {
 public:
  Workplace();
  /// `arguments` go through the shell. `runner` is a command that starts the program, such as `timeout 1`.
  Outcome run(const std::string& arguments, const std::string& runner = "") const;
  std::string read(const std::string& name) const;
  void write(const std::string& name, const std::string& contents) const;
};

}  // namespace snug::test
