// What a trained classifier's scores mean, and what would raise them.
#pragma once

#include <snug/nn/tasks/task_data.hpp>

namespace snug {

/// Sets the test score beside chance and the training accuracy, names the pictures that seem mislabelled, and
/// says what would help. Warns of a model that is no better than chance. `summary` has its test score and its
/// costs already, and `in_float` is the model before any quantisation. Adds nothing for a language model.
void add_advice(Summary& summary, const Model& in_float, const TaskData& data, const Observer& observer);

}  // namespace snug
