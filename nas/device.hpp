// What a network costs on a device.
#pragma once

#include <functional>
#include <optional>

#include <snug/nas/profile.hpp>
#include <snug/nn/graph/counts.hpp>

namespace snug {

struct Device {
  std::string name;
  CacheSizes cache_bytes{};
  /// The kernels that it runs. Without them there is no plan, and its RAM is the weights alone.
  std::optional<Tiling> tiling;
  /// Milliseconds for one input. Empty if the device has no latency model.
  std::function<double(const Graph&, const Plan&)> latency;
};

/// This machine, with no latency model. Its profile adds one.
Device host_device();
Device profiled_device(const std::string& name, const Profile& profile);

/// The Raspberry Pi 3B as Cassimon et al. model it: their Table 1 of plain-loop times, and weights alone as
/// memory. It reproduces the paper, and says little about tuned code on that board.
Device paper_pi3b();
/// The paper's rule: each layer costs its row of `table` for every 3,072 input elements.
double table_milliseconds(const Graph& graph, const OperationTimes& table);

struct Costs : Counts {
  std::int64_t weight_bytes = 0, flash_bytes = 0;
  std::int64_t peak_ram_bytes = 0;  // the runtime's arena and its packed weights
  std::optional<double> latency_ms;
};

/// `graph` is the network that ships.
Costs cost(const Graph& graph, const Device& device);

}  // namespace snug
