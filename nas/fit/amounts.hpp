// Amounts of a resource, as people read them.
#pragma once

#include <snug/nas/objective.hpp>
#include <snug/nn/reporting/formatting.hpp>

namespace snug {

/// 943.5 ms, 4.012 MB, or a count in full.
std::string format_amount(double amount, Unit unit);
/// The same, but bytes as 31.5 KiB or 2 MiB if `device` has `resource` in such units.
std::string format_amount(double amount, const Resource& resource, const Device& device);

}  // namespace snug
