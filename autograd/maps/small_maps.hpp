// 1x1 convolutions on the last, tiny maps of a network. There the weights outweigh the maps, so threads share
// out the weights and not the batch, and the weights' gradient is a plain matrix product with no sums across
// lanes.
#pragma once

#include <snug/autograd/maps/epilogue.hpp>

namespace snug {

bool suits_small_maps(const MapShape& output, int inputs);

/// `weights` is [outputs, inputs, 1, 1].
FeatureMap mix_small_maps(const FeatureMap& input, const Variable& weights, const Epilogue& epilogue);

}  // namespace snug
