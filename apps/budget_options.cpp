#include <snug/apps/budget_options.hpp>
#include <snug/apps/devices.hpp>
#include <snug/apps/units.hpp>

namespace snug {

std::vector<Option> BudgetOptions::options() {
  return {
      text_option("--device", "D", device,
                  "What to cost for: host (default), pi3b-paper, rt1060 or a profile file"),
      flag("--int8", int8, "Cost the network as it is once quantised"),
      option("--latency", "T", latency, parse_milliseconds, "Limit on the time for one input, such as 20ms"),
      option("--ram", "SIZE", ram, parse_bytes, "Limit on peak RAM, such as 256KiB"),
      option("--flash", "SIZE", flash, parse_bytes, "Limit on the stored model, such as 1MB"),
      option("--params", "N", parameters, parse_count, "Limit on trainable parameters, such as 80k"),
      option("--macs", "N", macs, parse_count, "Limit on multiply-accumulates, such as 12.5M"),
      option("--margin", "SHARE", margin, parse_share, "Of the latency limit to keep free (default: 10%)"),
      option("--memory-margin", "SHARE", memory_margin, parse_share,
             "Of the RAM and flash limits (default: 0)")};
}

Objective BudgetOptions::objective(const std::vector<std::string>& labels) const {
  Objective result{device.empty() && !latency ? host_device()
                                              : device_named(device.empty() ? "host" : device)};
  result.device.int8 = int8;
  if (!labels.empty()) result.device.know_labels(labels);
  if (latency) result.hard.push_back({resources::latency(), *latency, margin});
  if (ram) result.hard.push_back({resources::ram(), *ram, memory_margin});
  if (flash) result.hard.push_back({resources::flash(), *flash, memory_margin});
  if (parameters) result.hard.push_back({resources::parameters(), *parameters});
  if (macs) result.hard.push_back({resources::macs(), *macs});
  return result;
}

}  // namespace snug
