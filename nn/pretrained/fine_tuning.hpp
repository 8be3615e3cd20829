// Training that goes on from a trained network. Batch norm keeps the statistics that it came with, which a
// few hundred photos cannot better.
#pragma once

#include <snug/nn/graph/model.hpp>
#include <snug/nn/recipe.hpp>
#include <snug/nn/train/fake_quantisation.hpp>

namespace snug {

struct FineTuning {
  Model start;               // gives the first weights, the normalisation and the credit
  NamedTensors step_scales;  // see step_scales.hpp
  /// Once nothing is left to choose, the validation pictures are learnt from too. There is then no validation
  /// score.
  bool learns_from_validation = false;
  std::optional<FakeQuantisation> quantisation;  // for the last part of the run
};

/// `recipe`, which is for training from scratch, with the optimiser and the augmentation that suit
/// `fine_tuning`.
Recipe for_fine_tuning(Recipe recipe, FineTuning fine_tuning, double learning_rate);

/// The few activations of `model` that int8 rounds most coarsely for their
/// channels' spread on `pictures`, with narrower ranges for them.
FakeQuantisation coarsest_roundings(const Model& model, const Subset& pictures);

}  // namespace snug
