// Finding the training pictures whose labels are likely wrong.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

struct LabelError {
  int picture = 0;  // its index in the set
  int likely_label = 0;
  float log_odds = 0;  // of that label against the given one
};

/// Those of `pictures` that classifiers fitted to the others firmly put in another class, the surest first.
/// `model` is in float32, and may have learnt from them.
std::vector<LabelError> find_label_errors(const Model& model, const Subset& pictures);

}  // namespace snug
