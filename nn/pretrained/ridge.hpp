// A linear probe: a ridge classifier on a network's features, cross-validated in closed form.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>

namespace snug {

struct RidgeClassifier {
  Tensor weight, bias;  // [classes, features] and [classes], scaled so that they give calibrated logits
  /// Both are means by class, with each group of examples predicted by a classifier that has not seen it. The
  /// second gives part of a point for a near miss, and so is far less noisy.
  float accuracy = 0, smooth_accuracy = 0;
};

/// Regresses one-hot `labels` on standardised `features`, [examples, features], with all classes weighted
/// alike. Examples with the same number in `groups` are left out together. Cross-validation chooses the
/// penalty.
RidgeClassifier fit_ridge(const Tensor& features, std::span<const int> labels, std::span<const int> groups,
                          int classes);

/// The same on the output of `backbone` for `pictures`, with copies left out together.
RidgeClassifier fit_ridge(const Model& backbone, const Subset& pictures);

/// Gives `model`, which ends in a linear layer with or without weights, the ridge classifier for `pictures`
/// there.
RidgeClassifier refit_classifier(Model& model, const Subset& pictures);

/// `RidgeClassifier::smooth_accuracy` for any `outputs`, [examples, classes], whatever their scale.
float smooth_accuracy(const Tensor& outputs, std::span<const int> labels);

/// Leave-group-out predictions of ridge regression, [examples, outputs], from one fit to all examples.
/// `whitened` is the inputs X times R^T, where R^T R = (X^T X + penalty I)^-1.
Tensor cross_validated(const Tensor& whitened, const Tensor& targets, std::span<const int> groups);

}  // namespace snug
