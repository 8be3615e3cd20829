// Softmax, and the cross-entropy loss that is built on it.
#pragma once

#include <span>

#include <snug/autograd/variable.hpp>

namespace snug {

/// e^x / sum(e^x) along `axis`, and its logarithm. Neither overflows. A logit of minus infinity is masked
/// out.
Variable softmax(const Variable& logits, int axis = -1);
Variable log_softmax(const Variable& logits, int axis = -1);

/// The mean over samples of -log softmax(logits)[label], for logits of [samples, classes]. Label smoothing
/// spreads the share `smoothing` of each label evenly over all classes.
Variable cross_entropy(const Variable& logits, std::span<const int> labels, float smoothing = 0);

}  // namespace snug
