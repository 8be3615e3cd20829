#include <algorithm>
#include <cmath>
#include <limits>

#include <snug/nas/objective.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr const char* latency_name = "latency";

Resource counted(const char* name, Unit unit, std::int64_t Costs::*member) {
  return {name, unit, [member](const Costs& costs) { return static_cast<double>(costs.*member); }};
}

}  // namespace

Resource resources::latency() {
  return {latency_name, Unit::milliseconds, [](const Costs& costs) {
            if (!costs.latency_ms) fail<InputError>("a latency limit needs a device with a latency model");
            return *costs.latency_ms;
          }};
}

Resource resources::ram() { return counted("RAM", Unit::bytes, &Costs::peak_ram_bytes); }
Resource resources::flash() { return counted("flash", Unit::bytes, &Costs::flash_bytes); }
Resource resources::parameters() { return counted("parameters", Unit::count, &Costs::parameters); }
Resource resources::macs() { return counted("MACs", Unit::count, &Costs::macs); }

Resource resources::trainable_macs() {
  return counted("MACs in the time to train", Unit::count, &Costs::macs);
}

Resource resources::own(const std::string& name, Unit unit, std::function<double(const Graph&)> measure) {
  return {name, unit, [name](const Costs& costs) { return costs.own.at(name); }, std::move(measure)};
}

SoftConstraint less_of(const Resource& resource, double weight, double scale) {
  return {weight, [=](const Costs& costs, double) { return 1 - resource.used(costs) / scale; }, resource};
}

SoftConstraint performance(double weight) {
  return {weight, [](const Costs&, double proxy_score) { return proxy_score; }};
}

SoftConstraint cache_room(double weight, const Device& device) {
  return {weight, [caches = device.cache_bytes](const Costs& costs, double) {
            const auto [l1, l2, l3] = caches;
            const auto size = static_cast<double>(costs.weight_bytes);
            return (l1 - size) / 3 + (l1 + l2 - size) / 2 + (l1 + l2 + l3 - size);
          }};
}

Costs Objective::costs(const Graph& graph) const {
  Costs all = cost(graph, device);
  const auto add = [&](const Resource& resource) {
    if (resource.measure) all.own[resource.name] = resource.measure(graph);
  };
  for (const Limit& limit : hard) add(limit.resource);
  for (const SoftConstraint& constraint : soft) {
    if (constraint.resource) add(*constraint.resource);
  }
  return all;
}

const Limit* Objective::latency_limit() const {
  const auto found = std::ranges::find_if(hard, [](const Limit& limit) {
    return limit.resource.name == latency_name && !limit.resource.measure;
  });
  return found == hard.end() ? nullptr : &*found;
}

bool Objective::fits(const Costs& costs) const {
  return std::ranges::all_of(hard, [&](const Limit& limit) { return limit.holds(costs); });
}

double Objective::fullness(const Costs& costs) const {
  double largest = 0;
  for (const Limit& limit : hard) largest = std::max(largest, limit.resource.used(costs) / limit.allowed());
  return largest;
}

double Objective::excess(const Costs& costs) const {
  double total = 0;
  for (const Limit& limit : hard)
    total += std::max(0.0, limit.resource.used(costs) - limit.allowed()) / limit.allowed();
  return total;
}

double Objective::reward(const Costs& costs, double proxy_score) const {
  if (!fits(costs)) return 0;
  double total = 0, farthest = -std::numeric_limits<double>::infinity();
  for (const SoftConstraint& constraint : soft) {
    if (constraint.weight == 0) continue;
    const double value = constraint.value(costs, proxy_score);
    total += constraint.weight * value;
    farthest = std::max(farthest, constraint.weight * (1 - value));
  }
  return chebyshev && std::isfinite(farthest) ? 1 - farthest : total;
}

}  // namespace snug
