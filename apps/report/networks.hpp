// Networks and cells as diagrams, which read from the top down.
#pragma once

#include <snug/nn/models/cells.hpp>

namespace snug {

/// Such as "convolution 3x3/2".
std::string describe(const Layer& layer);

/// Batch norm and activations share the box of the layer before them, and a highway cell is opened up.
std::string draw_network(const Graph& graph);
std::string draw_cell(const Cell& cell);

}  // namespace snug
