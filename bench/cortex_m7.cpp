// snug_cortex_m7 check|fit FIRST COUNT
// Builds and runs the firmware around numbered models with made-up weights, on QEMU's Cortex-M7. `check`
// holds its self-test, flash, RAM and instructions against what snug promises. `fit` prints the weights of
// nas/devices/microcontroller.cpp.
#include <cstdio>
#include <cstdlib>

#include <snug/nas/devices/microcontroller.hpp>
#include <snug/nas/devices/subprocess.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/tensor/threads.hpp>

#include "random_models.hpp"

namespace snug {
namespace {

struct Trial {
  int number;
  bool int8;
  FirmwareCosts promised;
  double flash, ram, instructions, macs;
};

Trial run_firmware(const Model& model, int number) {
  std::string folder = std::filesystem::temp_directory_path() / "snug-XXXXXX";
  if (!mkdtemp(folder.data())) fail("cannot make ", folder);
  const CSource c = to_c(model);
  const Task task = model.graph.task();
  const std::vector<std::uint8_t> pixels = test::noise_pictures(task.input, 1, Random(number)).pixels;
  write_file(folder + "/model.h", c.header);
  write_file(folder + "/model.c", c.source);
  write_file(folder + "/input.bin", task.text ? "a b " : std::string(pixels.begin(), pixels.end()));
  const Finished run = run_shell("'" SNUG_FIRMWARE_SCRIPT "' '" + folder + "'", "", 600);
  std::filesystem::remove_all(folder);
  if (run.status != 0) fail("model ", number, " ", run.ending(), ":\n", run.output, run.errors);

  const auto figure = [&](const std::string& label) {
    return std::stod(run.output.substr(run.output.find(label) + label.size()));
  };
  Device board;
  board.know_labels(model.labels);
  board.counts_novelty_test = model.novelty_test.has_value();
  return {number,
          model.graph.is_int8(),
          firmware_costs(model.graph, board),
          figure("Flash: "),
          figure("RAM: "),
          1e6 * figure("Time: ") + 500,
          static_cast<double>(count(model.graph).macs)};
}

/// The printed time is cut to a thousand instructions, so the tiniest networks say nothing.
bool is_timed_well(const Trial& trial) { return trial.instructions > 25'000; }

int check(const std::vector<Trial>& trials) {
  int failures = 0;
  std::printf(
      "model type    flash, of promised  RAM, of promised  instructions, a MAC, estimate over count\n");
  for (const Trial& t : trials) {
    const double flash = t.flash / static_cast<double>(t.promised.flash_bytes),
                 ram = t.ram / static_cast<double>(t.promised.ram_bytes);
    const double estimate = t.promised.instructions / t.instructions;
    const bool holds = std::max(flash, ram) <= 1 && std::min(flash, ram) >= 0.9 &&
                       (std::abs(estimate - 1) <= 0.1 || !is_timed_well(t));
    std::printf("%5d %-7s %8.0f %6.3f %10.0f %6.3f %12.0f %6.2f %6.3f %s\n", t.number,
                t.int8 ? "int8" : "float32", t.flash, flash, t.ram, ram, t.instructions,
                t.instructions / t.macs, estimate, holds ? "" : "MISS");
    failures += !holds;
  }
  return failures > 0;
}

int fit(const std::vector<Trial>& trials) {
  Terms none;
  for (const Trial& trial : trials) none.merge(Terms(trial.promised.work));
  for (auto& [name, count] : none) count = 0;
  std::vector<Observation> observations[2];
  for (const Trial& trial : trials) {
    Terms work = trial.promised.work;
    work.merge(Terms(none));
    if (is_timed_well(trial)) observations[trial.int8].push_back({work, trial.instructions / 1e6});
  }
  const Terms floats = fit_latency(observations[0]), bytes = fit_latency(observations[1]);
  for (const auto& [name, weight] : floats)
    std::printf("{\"%s\", {%.4g, %.4g}},\n", name.c_str(), weight, bytes.at(name));
  return 0;
}

int run(bool fits, int first, int count) {
  std::vector<std::pair<int, Model>> models;
  for (int number = first; number < first + count; ++number) {
    // Short tangles tell the counts apart best.
    const bool tangles = fits && number % 8 != 7 && number % 8 != 1;
    Model model = tangles ? test::with_stand_ins(test::tangle(Random(number), 0, 4), Random(number))
                          : test::numbered_model(number);
    if (snug::count(model.graph).macs > 40'000'000) continue;  // minutes under QEMU
    if (number % 3 != 2) model = test::with_made_up_novelty_test(model);
    models.emplace_back(number, model);
    if (!model.graph.task().text) models.emplace_back(number, test::quantised_on_noise(model));
  }
  std::vector<Trial> trials(models.size());
  parallel_for(static_cast<int>(models.size()),
               [&](int i) { trials[i] = run_firmware(models[i].second, models[i].first); });
  return fits ? fit(trials) : check(trials);
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  return snug::run(arguments.at(1) == "fit", std::stoi(arguments.at(2)), std::stoi(arguments.at(3)));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
