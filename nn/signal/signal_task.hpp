// The task of classifying sound, or the readings of sensors.
#pragma once

#include <snug/nn/tasks/task_kind.hpp>

namespace snug {

const TaskKind& signal_classification();

/// The recipe for runs of minutes, for convolutional and recurrent networks alike.
Recipe signal_recipe();

}  // namespace snug
