// Recordings of sound or sensors: for a new model, and for testing a trained one.
#pragma once

#include <snug/nn/tasks/data_source.hpp>
#include <snug/nn/tasks/task_data.hpp>

namespace snug {

std::unique_ptr<TaskData> load_signals(const DataSource& source, const Observer& observer);

/// Throws an InputError if `model` has seen all of them.
std::unique_ptr<TestData> load_unseen_signals(const DataSource& source, const Model& model,
                                              const Observer& observer);

}  // namespace snug
