#include <snug/nas/fit/delivery.hpp>
#include <snug/nas/fit/run_files.hpp>
#include <snug/nas/fit/summary/export_costs.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/io/new_files.hpp>

namespace snug {
namespace {

std::vector<NothingFits::Shortfall> broken_limits(const Objective& objective, const Costs& costs) {
  std::vector<NothingFits::Shortfall> broken;
  for (const Limit& limit : objective.hard) {
    if (!limit.holds(costs)) broken.push_back({limit, limit.resource.used(costs)});
  }
  return broken;
}

}  // namespace

std::vector<std::string> write_exports(const Model& in_float, const Model& delivered,
                                       const COptions& c_options, const std::filesystem::path& folder) {
  const CSource c = to_c(delivered, c_options);
  NewFiles files{{c_header, c.header}, {c_source, c.source}, {onnx_file, to_onnx(in_float)}};
  if (delivered.graph.states().empty()) files.emplace_back(tflite_file, to_tflite(delivered).bytes);
  std::vector<std::string> names{model_file};
  for (auto& [path, contents] : files) {
    names.push_back(path);
    path = folder / names.back();
  }
  std::erase_if(files, [](const auto& file) { return exists(file.first); });
  write_new_files(files);
  return names;
}

void require_within(const Objective& objective, const Graph& graph) {
  if (const auto broken = broken_limits(objective, objective.costs(graph)); !broken.empty())
    throw NothingFits(broken, "the model to go on from breaks a limit");
}

void check_limits(Summary& summary, const Model& in_float, const Model& delivered, const Objective& objective,
                  const Measuring& measuring) {
  const Costs costs = add_costs_and_exports(summary, in_float, delivered, objective);
  std::vector<NothingFits::Shortfall> broken = broken_limits(objective, costs);
  if (const std::optional<Measurement> measurement = measuring.time_model(delivered, objective)) {
    add_measurement(summary, *measurement);
    if (const Limit* limit = objective.latency_limit(); limit && measurement->timing.p95_ms > limit->limit)
      broken.push_back({{limit->resource, limit->limit}, measurement->timing.p95_ms});
  }
  if (!broken.empty()) throw NothingFits(broken, "the trained model is saved, but breaks a limit");
}

}  // namespace snug
