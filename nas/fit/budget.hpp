// The device and the limits, as options.
#pragma once

#include <optional>

#include <snug/apps/cli/command_line.hpp>
#include <snug/nas/objective.hpp>

namespace snug {

struct BudgetOptions {
  std::string device, runtime;
  std::optional<double> latency, ram, flash, parameters, macs;
  double margin = 0.1, memory_margin = 0;
  bool int8 = false;
  bool flash_in_kib = false, ram_in_kib = false;
  bool needs_latency = false;  // even without a limit on it

  std::vector<Option> options();
  /// The device and the hard limits. `labels` may be empty if they are not known. Profiles this machine if
  /// that is needed and has not been done.
  Objective objective(const std::vector<std::string>& labels) const;
  bool has_limit() const { return latency || ram || flash || parameters || macs; }
  /// Whether, with no device named, the limits are a microcontroller's or the runtime is one for those.
  bool implies_microcontroller() const;

 private:
  Device chosen_device() const;
};

}  // namespace snug
