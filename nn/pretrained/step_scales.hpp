// A learning rate for each weight of a trained network.
//
// Adam moves every weight by about the learning rate. With batch norm's statistics frozen, such a move
// can be nothing to one channel and wreck another, since their weights and inputs differ in size by factors
// of thousands. So each move is scaled to change its channel's output by the same share of that output's
// spread.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/model.hpp>
#include <snug/nn/optimiser.hpp>

namespace snug {

/// A factor for each value of each trainable tensor, measured on some of `pictures`.
NamedTensors step_scales(const Model& model, const Subset& pictures);

/// `Optimiser::step`, with each value's move multiplied by its factor in `scales`, where it has one.
float scaled_step(Optimiser& optimiser, const ParameterStore& parameters, float learning_rate,
                  const NamedTensors& scales);

}  // namespace snug
