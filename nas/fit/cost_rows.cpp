#include <iostream>

#include <fmt/format.h>

#include <snug/apps/cli/summary.hpp>
#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>

namespace snug {

Json costs_to_json(const Costs& costs) {
  Json json{{"parameters", costs.parameters},
            {"stored_values", costs.stored_values},
            {"macs", costs.macs},
            {"weight_bytes", costs.weight_bytes},
            {"flash_bytes", costs.flash_bytes},
            {"peak_ram_bytes", costs.peak_ram_bytes}};
  if (costs.latency_ms) json["latency_ms"] = *costs.latency_ms;
  if (costs.instructions) json["instructions"] = std::llround(*costs.instructions);
  return json;
}

void Summary::row(const std::string& label, const std::string& text) {
  lines.push_back(fmt::format("{:<12} {}", label, text));
}

void Summary::add_costs(const Costs& costs, const Objective& objective) {
  const Device& device = objective.device;
  json.update(costs_to_json(costs));
  json["device"] = device.name;
  Json& shown = details["costs"] = Json::array();
  const auto show = [&](const Resource& resource, const char* key, const std::string& source) {
    std::string text = format_amount(resource.used(costs), resource, device);
    Json entry{{"name", resource.name}, {"key", key}, {"used", resource.used(costs)}, {"source", source}};
    for (const Limit& limit : objective.hard) {
      if (limit.resource.name != resource.name) continue;
      text += " of " + format_amount(limit.limit, resource, device);
      if (limit.margin > 0) text += fmt::format(" less {:g}%", 100 * limit.margin);
      if (!limit.holds(costs)) text += ": over the limit";
      entry["allowed"] = limit.allowed();
    }
    row(resource.name, text + " (" + source + ")");
    entry["text"] = text;
    shown.push_back(entry);
  };
  show(resources::parameters(), "parameters", "exact");
  show(resources::macs(), "macs", "exact");
  show(resources::flash(), "flash_bytes", device.flash_source);
  show(resources::ram(), "peak_ram_bytes", device.ram_source);
  if (costs.instructions)
    row("instructions", format_amount(*costs.instructions, Unit::count) + " (estimated)");
  if (costs.latency_ms) {
    json["latency_source"] = "estimated";
    show(resources::latency(), "latency_ms",
         "estimated for " + device.name +
             (device.deployment == Deployment::tflite_micro ? ", with snug's kernels and not TFLite Micro's"
                                                            : ""));
  }
  if (!objective.hard.empty()) json["fits"] = objective.fits(costs);
}

void Summary::add_measurement(const Measurement& measurement) {
  const auto time = [](double milliseconds) { return format_amount(milliseconds, Unit::milliseconds); };
  const Timing& timing = measurement.timing;
  json.update(measurement_to_json(measurement));
  row("measured", fmt::format("median {}, p95 {}, spread {:.1f}% over {} runs", time(timing.median_ms),
                              time(timing.p95_ms), 100 * timing.spread, with_commas(timing.runs)));
  row("on", measurement.processor + " (" + measurement.isa + ")");
  if (measurement.sensors.throttled)
    row("throttled", "the processor was held back, so these times are too long");
}

void Summary::add_setbacks(int count) {
  if (count == 0) return;
  json["setbacks"] = count;
  row("setbacks", fmt::format("{}, each for a loss that was not finite; the rate was lowered", count));
}

void BestScore::add(std::optional<float> score) {
  if (score && (!best_ || (task_.text ? *score < *best_ : *score > *best_))) best_ = score;
}

std::string score_key(Summary::Part part, const Task& task) {
  return std::string(part == Summary::test ? "" : "validation_") + (task.text ? "perplexity" : "accuracy");
}

std::string format_score(const Task& task, double score) {
  return task.text ? fmt::format("perplexity {:.2f}", score) : fmt::format("{:.2f}%", 100 * score);
}

void Summary::add_score(Part part, const Task& task, float score) {
  json[score_key(part, task)] = std::round(static_cast<double>(score) * 1e6) / 1e6;
  row(part == test ? "test" : "validation", format_score(task, score));
}

void Summary::print(bool as_json) const {
  if (as_json) {
    Json result = json;
    if (!result.contains("warnings")) result["warnings"] = warnings();  // a finished run has its own
    std::cout << to_text(result) << '\n';
  }
  for (std::size_t i = 0; !as_json && i < lines.size(); ++i) std::cout << printable(lines[i]) << '\n';
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

}  // namespace snug
