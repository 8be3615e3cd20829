// What a network costs, in a Summary.
#pragma once

#include <snug/nas/devices/measurement.hpp>
#include <snug/nas/objective.hpp>
#include <snug/nn/reporting/summary.hpp>
#include <snug/nn/tasks/task_kind.hpp>

namespace snug {

Json costs_to_json(const Costs& costs);
/// The reverse, from any object that has those keys.
Costs costs_from_json(const Json& json);

/// What the network uses, how each figure was obtained, and beside it any limit of `objective`.
void add_costs(Summary& summary, const Costs& costs, const Objective& objective);
void add_measurement(Summary& summary, const Measurement& measurement);
/// The costs of a published network, for the report, which is drawn without the device.
void add_baseline(Summary& summary, const Baseline& baseline, const Device& device);

}  // namespace snug
