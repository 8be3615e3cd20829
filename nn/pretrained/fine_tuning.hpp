// Training that goes on from a trained network.
#pragma once

#include <snug/nn/graph/model.hpp>
#include <snug/nn/recipe.hpp>

namespace snug {

struct FineTuning {
  Model start;  // gives the first weights, the normalisation and the credit
  /// Batch norm keeps the statistics that it came with, which a few hundred photos cannot better.
  bool freezes_statistics = true;
  /// The share of the batches in which each picture is blended with another, and its label likewise (Zhang et
  /// al. 2018).
  float mixup = 0;
  /// Once nothing is left to choose, the validation pictures are learnt from too. There is then no validation
  /// score.
  bool learns_from_validation = false;
};

/// `recipe`, which is for training from scratch, with the optimiser and the augmentation that suit
/// `fine_tuning`.
Recipe for_fine_tuning(Recipe recipe, FineTuning fine_tuning, double learning_rate);

}  // namespace snug
