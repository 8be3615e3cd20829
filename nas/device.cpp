#include <algorithm>

#include <unistd.h>

#include <snug/nas/device.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// Table 1's microseconds per 3,072 input elements. It times the separable convolution as a whole, so that is
/// charged to the depthwise layer. For what it lacks: a dense convolution is one pointwise per tap, other
/// separable sizes lie on the line through 3x3 and 5x5, and every activation costs a ReLU.
double paper_microseconds(const Graph& graph, const Layer& layer) {
  constexpr double pointwise = 328.942, separable_3 = 763.006, separable_5 = 1265.742;
  const double taps = layer.window.taps();
  switch (layer.kind) {
    case LayerKind::input:
    case LayerKind::drop_path: return 0;
    case LayerKind::convolution:
      return graph[layer.inputs[0]].kind == LayerKind::depthwise ? 0 : pointwise * taps;
    case LayerKind::depthwise: return separable_3 + (separable_5 - separable_3) * (taps - 9) / 16;
    case LayerKind::linear: return pointwise;
    case LayerKind::batch_norm: return 112.166;
    case LayerKind::activation: return 18.442;
    case LayerKind::max_pool: return 292.378;
    case LayerKind::average_pool:
    case LayerKind::global_average: return 290.894;
    case LayerKind::add: return 25.688;
    case LayerKind::concatenate: return 26.057;
  }
  return 0;
}

double paper_latency(const Graph& graph) {
  double microseconds = 0;
  for (const Layer& layer : graph.layers()) {
    const bool joins = layer.inputs.empty() || layer.kind == LayerKind::concatenate;
    const MapShape& elements = joins ? layer.shape : graph.input_shape(layer);
    microseconds += paper_microseconds(graph, layer) * static_cast<double>(elements.count()) / 3072;
  }
  return microseconds / 1000;
}

}  // namespace

Device host_device() {
  const auto bytes = [](int level) { return static_cast<double>(std::max(0L, sysconf(level))); };
  return {"host",
          {bytes(_SC_LEVEL1_DCACHE_SIZE), bytes(_SC_LEVEL2_CACHE_SIZE), bytes(_SC_LEVEL3_CACHE_SIZE)}};
}

Device paper_pi3b() { return {"pi3b-paper", {32 << 10, 512 << 10, 0}, false, paper_latency}; }

Device device_named(const std::string& name) {
  if (name == "host") return host_device();
  if (name == "pi3b-paper") return paper_pi3b();
  fail<InputError>("unknown device '", name, "'; expected host or pi3b-paper");
}

Costs cost(const Graph& graph, const Device& device) {
  Costs costs{count(graph)};
  costs.flash_bytes = costs.weight_bytes = 4 * costs.stored_values;
  costs.peak_ram_bytes = costs.weight_bytes + (device.counts_activations ? 4 * peak_activations(graph) : 0);
  if (device.latency) costs.latency_ms = device.latency(graph);
  return costs;
}

}  // namespace snug
