#include <snug/apps/cli/budget_options.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/devices.hpp>
#include <snug/nas/devices/deployment.hpp>

namespace snug {
namespace {

/// The largest common microcontrollers have 2 MiB of RAM, or of flash, on the chip. Anything that runs Linux
/// has more.
constexpr double most_microcontroller_bytes = 2 << 20;

Option size_option(const char* name, std::optional<double>& bytes, bool& in_kib, const char* help) {
  return {name, "SIZE", help, [&](const std::string& text) {
            bytes = parse_bytes(text);
            in_kib = is_in_kib(text);
          }};
}

}  // namespace

std::vector<Option> BudgetOptions::options() {
  return {
      text_option("--device", "D", device,
                  "What to cost for: host, pi3b-paper, rt1060 or a profile file (default: by the limits)"),
      choice_option("--runtime", {"c", "tflite-micro"}, runtime,
                    "The export that --ram and --flash bind (default: by the device)"),
      flag("--int8", int8, "Cost the network as it is once quantised"),
      option("--latency", "T", latency, parse_milliseconds, "Limit on the time for one input, such as 20ms"),
      size_option("--ram", ram, ram_in_kib, "Limit on peak RAM, such as 256KiB"),
      size_option("--flash", flash, flash_in_kib, "Limit on the stored model, such as 1MB"),
      option("--params", "N", parameters, parse_count, "Limit on trainable parameters, such as 80k"),
      option("--macs", "N", macs, parse_count, "Limit on multiply-accumulates, such as 12.5M"),
      option("--margin", "SHARE", margin, parse_share, "Of the latency limit to keep free (default: 10%)"),
      option("--memory-margin", "SHARE", memory_margin, parse_share,
             "Of the RAM and flash limits (default: 0)")};
}

bool BudgetOptions::implies_microcontroller() const {
  // RAM decides where both are given, since a small chip can have a large flash beside it.
  const std::optional<double> size = ram ? ram : flash;
  return device.empty() && (runtime == "tflite-micro" || (size && *size <= most_microcontroller_bytes));
}

Device BudgetOptions::chosen_device() const {
  const bool timed = latency || needs_latency;
  // There is no latency model of TFLite Micro, so none is shown unless one is asked for.
  if (runtime == "tflite-micro" && device.empty() && !timed)
    return with_tflite_micro({.name = "microcontroller", .is_microcontroller = true});
  const Device base = !device.empty()             ? device_named(device)
                      : implies_microcontroller() ? device_named("rt1060")
                      : timed                     ? device_named("host")
                                                  : host_device();
  if (runtime == "tflite-micro") return with_tflite_micro(base);
  if (runtime == "c") return with_generated_c(base);
  return device.empty() && !base.is_microcontroller && (ram || flash) ? also_with_generated_c(base) : base;
}

Objective BudgetOptions::objective(const std::vector<std::string>& labels) const {
  Objective result{chosen_device()};
  result.device.int8 = int8;
  result.device.flash_in_kib = flash_in_kib;
  result.device.ram_in_kib = ram_in_kib;
  if (latency && runtime == "tflite-micro")
    warn("--latency is held for snug's own kernels on " + result.device.name +
         ". TFLite Micro's time is not estimated, and may be longer.");
  if (!labels.empty()) result.device.know_labels(labels);
  if (latency) result.hard.push_back({resources::latency(), *latency, margin});
  if (ram) result.hard.push_back({resources::ram(), *ram, memory_margin});
  if (flash) result.hard.push_back({resources::flash(), *flash, memory_margin});
  if (parameters) result.hard.push_back({resources::parameters(), *parameters});
  if (macs) result.hard.push_back({resources::macs(), *macs});
  return result;
}

}  // namespace snug
