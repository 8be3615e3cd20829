// Losses that compare a prediction with a target of the same shape. Each is the mean over all elements. The
// cross-entropy of several classes is in softmax.hpp.
#pragma once

#include <snug/autograd/variable.hpp>

namespace snug {

/// The mean squared error, (prediction - target)^2.
Variable mse_loss(const Variable& prediction, const Variable& target);
/// The mean absolute error, |prediction - target|.
Variable l1_loss(const Variable& prediction, const Variable& target);

/// -t log p - (1 - t) log(1 - p), for probabilities p and targets t in [0, 1].
Variable binary_cross_entropy(const Variable& probabilities, const Variable& target);
/// The binary cross-entropy of sigmoid(logits), in a form that is exact for logits of any size.
Variable binary_cross_entropy_with_logits(const Variable& logits, const Variable& target);

}  // namespace snug
