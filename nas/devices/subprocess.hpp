#pragma once

#include <string>
#include <string_view>

namespace snug {

struct Finished {
  int status = 0;  // as waitpid gives it
  std::string output, errors;

  /// Such as "ended with status 1".
  std::string ending() const;
};

/// Runs `command` with /bin/sh and gives it `input`. After `timeout` seconds, kills it and throws.
Finished run_shell(const std::string& command, std::string_view input, double timeout);

}  // namespace snug
