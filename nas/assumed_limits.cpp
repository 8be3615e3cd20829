#include <algorithm>
#include <cmath>
#include <limits>

#include <snug/nas/assumed_limits.hpp>
#include <snug/nas/signal/front_end_costs.hpp>
#include <snug/nn/tasks/task_kind.hpp>

namespace snug {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// ResNet-8 has 160 MACs for each parameter, and MobileNet v1 at 32 pixels has 4 and at 224 pixels 135.
constexpr double max_macs_per_parameter = 200, min_macs_per_parameter = 10;
constexpr double max_parameters = 1e6;  // about what a few processor cores train within an hour
/// Microcontrollers usually have about four times as much flash as RAM, and large ones this much of each.
constexpr double flash_per_ram = 4, max_board_flash = 2 << 20, max_board_ram = 512 << 10;

/// Unless it is a board's default, or with `or_default` even then.
double limit_on(const Objective& objective, const Resource& resource, bool or_default = false) {
  for (const Limit& limit : objective.hard) {
    if (limit.resource.name == resource.name && (or_default || !limit.is_default)) return limit.limit;
  }
  return unlimited;
}

}  // namespace

std::vector<Limit> assumed_limits(const Objective& objective, const Graph& slim) {
  if (objective.hard.empty()) return {};
  const Costs slim_costs = cost(slim, objective.device);
  std::vector<Limit> assumed;
  const auto assume = [&](const Resource& resource, double limit) {
    limit = std::ceil(std::max(limit, 2 * resource.used(slim_costs)));
    const double board_size = limit_on(objective, resource, true);
    if (limit < board_size) assumed.push_back({resource, limit});
    return std::min(limit, board_size);
  };
  const double ram = limit_on(objective, resources::ram()), macs = limit_on(objective, resources::macs()),
               parameters = limit_on(objective, resources::parameters());
  double flash = limit_on(objective, resources::flash());
  const bool on_board = objective.device.is_microcontroller;
  const TaskTraits& task = kind_of(slim.task()).traits();
  const bool size_is_open = flash == unlimited && parameters == unlimited;

  if (on_board && ram == unlimited) assume(resources::ram(), std::min(flash, max_board_ram));
  if (on_board && size_is_open)
    flash = assume(resources::flash(), std::min(flash_per_ram * ram, max_board_flash));
  if (!task.reuses_weights) {  // each parameter then takes one MAC, so one limit serves for both
    if (macs == unlimited && parameters > task.max_macs) assume(resources::macs(), task.max_macs);
    return assumed;
  }

  if (const std::optional<Limit> real_time = real_time_limit(slim.task().input, objective.device);
      real_time && macs == unlimited && !objective.latency_limit())
    assume(real_time->resource, real_time->limit);
  if (size_is_open) assume(resources::parameters(), std::min(macs / min_macs_per_parameter, max_parameters));
  if (macs == unlimited) {
    // Off a board, the weights are in RAM too. A latency limit bounds the work by itself.
    const double weight_bytes = on_board ? flash : std::min(flash, ram);
    const double weights = std::min(parameters, weight_bytes / (objective.device.int8 ? 1 : 4));
    const bool is_timed = limit_on(objective, resources::latency()) != unlimited;
    assume(resources::macs(),
           is_timed ? task.max_macs : std::min(max_macs_per_parameter * weights, task.max_macs));
  }
  return assumed;
}

}  // namespace snug
