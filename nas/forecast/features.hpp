// What the forecast knows of a picture network: a few numbers that can be read off any graph.
#pragma once

#include <snug/nn/graph/graph.hpp>

namespace snug {

struct Feature {
  const char* name;
  double value;
};

/// Those that bear on accuracy. Sizes are logarithms, and zero for a typical network. `rises` says whether
/// training begins at a lower resolution.
std::vector<Feature> accuracy_features(const Graph& graph, bool rises);

/// The kinds of work in a training step of `batch` pictures, in millions. Its time is a weighted sum of them.
std::vector<Feature> step_features(const Graph& graph, int batch);

}  // namespace snug
