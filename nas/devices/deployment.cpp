#include <algorithm>

#include <snug/nas/devices/deployment.hpp>
#include <snug/nas/devices/firmware.hpp>
#include <snug/nas/signal/front_end_costs.hpp>

namespace snug {
namespace {

/// Lets `amend` change the costs after the device has filled them in.
void then(Device& device, const decltype(Device::fill)& amend) {
  device.fill = [own = std::move(device.fill), amend](const Device& self, const Graph& graph, Costs& costs) {
    if (own) own(self, graph, costs);
    amend(self, graph, costs);
  };
}

}  // namespace

Device with_generated_c(Device device) {
  if (device.deployment == Deployment::generated_c) return device;
  then(device, [](const Device& self, const Graph& graph, Costs& costs) {
    const FirmwareCosts firmware = firmware_costs(graph, self);
    costs.flash_bytes = firmware.flash_bytes;
    costs.peak_ram_bytes = firmware.ram_bytes;
  });
  device.deployment = Deployment::generated_c;
  device.flash_source = firmware_flash_source;
  device.ram_source = firmware_ram_source;
  return device;
}

Device with_tflite_micro(Device device) {
  then(device, [](const Device& self, const Graph& graph, Costs& costs) {
    const TfLiteCosts tflite = tflite_costs(graph, self);
    const FrontEndCosts front_end(graph.task().input);  // which the firmware needs beside the interpreter
    costs.flash_bytes = tflite.file_bytes + front_end.constant_bytes + front_end.code_bytes(self.board.core);
    costs.peak_ram_bytes =
        tflite.arena.with_cmsis_nn + frame_bytes(self) + front_end.stream_bytes + front_end.scratch_bytes;
    costs.instructions = costs.cycles = std::nullopt;  // they are the generated C's
  });
  device.deployment = Deployment::tflite_micro;
  device.flash_source = "at most: the TFLite file, without the interpreter's code";
  device.ram_source = "at most: TFLite Micro's arena";
  return device;
}

Device also_with_generated_c(Device device) {
  then(device, [](const Device& self, const Graph& graph, Costs& costs) {
    const FirmwareCosts firmware = firmware_costs(graph, self);
    costs.flash_bytes = std::max(costs.flash_bytes, firmware.flash_bytes);
    costs.peak_ram_bytes = std::max(costs.peak_ram_bytes, firmware.ram_bytes);
  });
  device.flash_source = "at most: the larger of the stored weights and the linked C";
  device.ram_source = "exact: the larger of the runtime's and the generated C's";
  return device;
}

std::int64_t frame_bytes(const Device& device) {
  return device.c_options.camera ? device.c_options.camera->frame_bytes() : 0;
}

TfLiteCosts tflite_costs(const Graph& graph, const Device& device) {
  const std::int64_t usual =
      std::int64_t{usual_label_bytes + 3} * graph.task().classes;  // with quotes and a comma
  return tflite_costs(graph, device.label_json_bytes.value_or(usual) + device.credit_json_bytes);
}

}  // namespace snug
