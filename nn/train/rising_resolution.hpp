// Progressive resizing (Howard 2018): early in a run, a network learns the coarse features from smaller
// pictures, on which a step costs a quarter or a half as much.
#pragma once

#include <snug/data/images.hpp>
#include <snug/nn/graph/graph.hpp>
#include <snug/nn/schedule.hpp>

namespace snug {

/// Whether `graph` takes pictures of any size with the same weights, and keeps a last map of at least 2x2 at
/// half of its own. With less than that, what it learns does not carry over.
bool suits_rising_resolution(const Graph& graph);

/// The size to train at: half of each side of `full` at first, then three quarters, and from 60% of the run
/// all of it.
MapShape rising_resolution(const MapShape& full, const Position& position);

Graph with_input(const Graph& graph, const MapShape& shape);
/// A copy of `pictures` at a smaller size.
ImageSet shrunk(const Subset& pictures, const MapShape& shape);

}  // namespace snug
