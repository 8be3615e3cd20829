// Softmax and its loss, over logits of [samples, classes].
#pragma once

#include <span>

#include <snug/autograd/variable.hpp>

namespace snug {

Variable log_softmax(const Variable& logits);

/// The mean over samples. `smoothing` is the share of each label that is spread evenly over all classes.
Variable cross_entropy(const Variable& logits, std::span<const int> labels, float smoothing = 0);

}  // namespace snug
