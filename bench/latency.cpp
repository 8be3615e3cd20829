// snug_latency PROFILE [FIRST_SEED [int8]]
// Holds a profile's predictions against measurements of 200 random networks, and their arenas against the
// bound.
#include <cstdio>

#include <snug/nas/devices/device.hpp>
#include <snug/nas/devices/profiler.hpp>
#include <snug/nn/runtime/timing.hpp>
#include <snug/tensor/statistics.hpp>

#include "random_networks.hpp"

namespace snug {
namespace {

constexpr int networks = 200;

/// Prints how well `estimates` match, and returns the share within 10%.
double report(const char* label, const std::vector<double>& estimates, const std::vector<double>& measured,
              double scale = 1) {
  std::vector<double> errors(measured.size());
  for (std::size_t i = 0; i < errors.size(); ++i)
    errors[i] = std::abs(scale * estimates[i] / measured[i] - 1);
  const double share =
      static_cast<double>(std::ranges::count_if(errors, [](double error) { return error <= 0.1; })) /
      networks;
  std::printf("| %s | %.1f%% | %.1f%% | %.1f%% |\n", label, 100 * share, 100 * median(errors),
              100 * std::ranges::max(errors));
  return share;
}

int run(const Profile& profile, int first_seed, bool int8) {
  Device device = profiled_device("profile", profile);
  device.int8 = int8;
  ReferenceNetwork reference;
  std::vector<double> passes[2], predicted, by_table, table_ratios, arena_ratios;
  for (std::vector<double>& times : passes) {
    for (int seed = first_seed; seed < first_seed + networks; ++seed) {
      const Graph graph = test::random_network(seed);
      const Graph delivered = device.delivered(graph);
      Runtime runtime(delivered, stand_in_weights(delivered));
      const double before = reference.milliseconds(), time = time_runs(runtime, 0.06, 7).median_ms;
      times.push_back(time * profile.reference_ms * 2 / (before + reference.milliseconds()));
      if (&times != passes) continue;
      predicted.push_back(cost(graph, device).latency_ms.value_or(0));
      by_table.push_back(table_milliseconds(graph, profile.operations));
      table_ratios.push_back(times.back() / by_table.back());
      arena_ratios.push_back(static_cast<double>(runtime.plan().arena_words) /
                             static_cast<double>(lower_bound(runtime.plan().blocks)));
    }
  }
  std::printf("| Estimate | Within 10%% | Median error | Worst |\n| --- | --- | --- | --- |\n");
  const double share = report("snug's model", predicted, passes[0]);
  report("The paper's rule, with the best overall factor", by_table, passes[0], median(table_ratios));
  report("A second measurement", passes[1], passes[0]);
  std::printf("\nMeasured: %.3g to %.3g ms. Arena over its lower bound: median %.3f, worst %.3f.\n",
              std::ranges::min(passes[0]), std::ranges::max(passes[0]), median(arena_ratios),
              std::ranges::max(arena_ratios));
  return share >= 0.9 && std::ranges::max(arena_ratios) <= 1.1 ? 0 : 1;
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  return snug::run(snug::load_profile(arguments.at(1)), argc > 2 ? std::stoi(arguments[2]) : 0,
                   arguments.back() == "int8");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
