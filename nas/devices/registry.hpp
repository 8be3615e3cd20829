// Devices by name, or from a file.
#pragma once

#include <snug/nas/devices/device.hpp>
#include <snug/nn/reporting/observer.hpp>

namespace snug {

struct NamedDevice {
  std::string name;
  std::function<Device(const Observer&)> make;
};

/// The registry. "host" is profiled on first use.
const std::vector<NamedDevice>& named_devices();
/// Their names, with commas between them.
std::string named_device_list();

/// One of those, or else the file of that name from `snug profile`.
Device device_named(const std::string& name, const Observer& observer = {});

/// Profiles this machine, and writes the result to `path`.
Profile profile_to(const std::filesystem::path& path, double seconds, const Observer& observer);

}  // namespace snug
