// A search fills its budget, so whatever has no limit grows unchecked: a RAM limit alone would give megabytes
// of weights, and a parameter limit alone a network that takes seconds. These limits keep it in proportion.
#pragma once

#include <snug/nas/objective.hpp>

namespace snug {

/// Limits for what `objective` leaves open, in proportion to those that it has. Each leaves room for twice
/// the costs of `slim`, a small network for the task, so that it is never an assumption that nothing meets.
std::vector<Limit> assumed_limits(const Objective& objective, const Graph& slim);

}  // namespace snug
