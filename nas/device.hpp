// What a network costs on a device.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include <snug/nn/graph/counts.hpp>

namespace snug {

struct Device {
  std::string name;
  std::array<double, 3> cache_bytes{};  // first level outwards
  bool counts_activations = true;       // in its RAM
  /// Milliseconds for one input. Empty if the device has no latency model.
  std::function<double(const Graph&)> latency;
};

/// This machine. It has no latency model.
Device host_device();

/// The Raspberry Pi 3B as Cassimon et al. model it: their Table 1 of plain-loop times, and weights alone as
/// memory. It reproduces the paper, and says little about tuned code on that board.
Device paper_pi3b();

/// "host" or "pi3b-paper".
Device device_named(const std::string& name);

struct Costs : Counts {
  std::int64_t weight_bytes = 0, flash_bytes = 0, peak_ram_bytes = 0;
  std::optional<double> latency_ms;
};

/// `graph` is the network that ships.
Costs cost(const Graph& graph, const Device& device);

}  // namespace snug
