#include <algorithm>

#include <snug/nas/devices/device.hpp>
#include <snug/nas/signal/front_end_costs.hpp>
#include <snug/nn/export/generator/words.hpp>
#include <snug/nn/graph/novelty_test.hpp>
#include <snug/nn/graph/simplify.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {

void Device::know_labels(const std::vector<std::string>& labels) {
  label_bytes = 0;
  for (const std::string& label : labels) *label_bytes += std::ssize(label);
  if (std::ranges::count(labels, end_token) > 0) vocabulary_bytes = c_vocabulary_bytes(labels);
  label_json_bytes = std::ssize(to_text(labels));
}

void Device::know_credit(const std::string& credit) {
  credit_json_bytes = credit.empty() ? 0 : std::ssize(to_text({{"credit", credit}}));
}

Graph Device::delivered(const Graph& graph) const { return int8 ? as_int8(graph) : graph; }

Device host_device(int threads) {
  const KernelProfile floats{isa().tiling}, bytes{integer_isa().tiling};
  return profiled_device(
      "host", {.machine = describe_machine(), .float32 = floats, .int8 = bytes, .threads = threads});
}

Device profiled_device(const std::string& name, const Profile& profile) {
  Device result{name, profile.machine.cache_bytes};
  result.fill = [profile](const Device& device, const Graph& graph, Costs& costs) {
    const std::optional<KernelProfile>& kernels = graph.is_int8() ? profile.int8 : profile.float32;
    if (!kernels)
      fail<InputError>(device.name, ": this profile has no int8 times; 'snug profile' makes one that has");
    const Plan plan = make_plan(graph, kernels->tiling, device.threads);
    const std::int64_t test_bytes = device.counts_novelty_test ? NoveltyTest::size_for(graph).bytes() : 0;
    const InputShape input = graph.task().input;
    const FrontEndCosts front_end(input);
    costs.flash_bytes += test_bytes;
    costs.peak_ram_bytes = plan.ram_bytes() + test_bytes + front_end.host_ram_bytes();
    if (kernels->nanoseconds.empty()) return;
    costs.latency_ms = input.runs_per_answer() *
                           predict_milliseconds(count_work(plan, device.cache_bytes), kernels->nanoseconds) +
                       front_end.milliseconds(profile);
  };
  result.threads = profile.threads;
  return result;
}

Costs cost(const Graph& graph, const Device& device) {
  const Graph delivered = device.delivered(graph);
  Costs costs{count(delivered)};
  const InputShape input = delivered.task().input;
  costs.macs = costs.macs * input.runs_per_answer() + FrontEndCosts(input).macs;
  costs.flash_bytes = costs.peak_ram_bytes = costs.weight_bytes;
  device.fill(device, delivered, costs);
  return costs;
}

}  // namespace snug
