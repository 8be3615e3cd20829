// The device and the limits, as options.
#pragma once

#include <optional>

#include <snug/apps/command_line.hpp>
#include <snug/nas/objective.hpp>

namespace snug {

struct BudgetOptions {
  std::string device;
  std::optional<double> latency, ram, flash, parameters, macs;
  double margin = 0.1, memory_margin = 0;
  bool int8 = false;

  std::vector<Option> options();
  /// The device and the hard limits. `labels` may be empty if they are not known. Profiles this machine if
  /// that is needed and has not been done.
  Objective objective(const std::vector<std::string>& labels) const;
  bool has_limit() const { return latency || ram || flash || parameters || macs; }
};

}  // namespace snug
