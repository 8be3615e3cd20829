#include <snug/nas/devices/deployment.hpp>
#include <snug/nas/devices/registry.hpp>
#include <snug/nas/fit/budget.hpp>

namespace snug {
namespace {

/// The largest common microcontrollers have 2 MiB of RAM, or of flash, on the chip. Anything that runs Linux
/// has more.
constexpr double max_microcontroller_bytes = 2 << 20;

}  // namespace

bool Budget::implies_microcontroller() const {
  // RAM decides where both are given, since a small chip can have a large flash beside it.
  const std::optional<double> size = ram ? ram : flash;
  return device.empty() &&
         (runtime == ExportRuntime::tflite_micro || (size && *size <= max_microcontroller_bytes));
}

Device Budget::chosen_device(const Observer& observer) const {
  const bool timed = latency || needs_latency;
  // There is no latency model of TFLite Micro, so none is shown unless one is asked for.
  if (runtime == ExportRuntime::tflite_micro && device.empty() && !timed)
    return with_tflite_micro({.name = "microcontroller", .is_microcontroller = true});
  const Device base = !device.empty()             ? device_named(device, observer)
                      : implies_microcontroller() ? device_named("rt1060")
                      : timed                     ? device_named("host", observer)
                                                  : host_device();
  if (runtime == ExportRuntime::tflite_micro) return with_tflite_micro(base);
  if (runtime == ExportRuntime::c) return with_generated_c(base);
  return device.empty() && !base.is_microcontroller && (ram || flash) ? also_with_generated_c(base) : base;
}

Objective Budget::objective(const std::vector<std::string>& labels, const Observer& observer) const {
  Objective result{chosen_device(observer)};
  result.device.int8 = int8;
  result.device.flash_in_kib = flash_in_kib;
  result.device.ram_in_kib = ram_in_kib;
  if (latency && runtime == ExportRuntime::tflite_micro)
    observer.warn("--latency is held for snug's own kernels on " + result.device.name +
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
