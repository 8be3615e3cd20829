// Published networks.
#pragma once

#include <snug/nn/models/cells.hpp>

namespace snug {

/// The cells of the script that Pham et al. (2018) published for ENAS, which are not those of their figure.
Genotype enas_cells();

/// The picture classifier of the MLPerf Tiny benchmark.
Graph resnet_8(const Task& task);

/// The recurrent cell of ENAS, with twelve nodes.
HighwayCell enas_highway_cell();

}  // namespace snug
