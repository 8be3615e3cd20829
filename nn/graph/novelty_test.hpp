// Out-of-distribution detection: a cheap test of whether a picture is like those that a model learnt from.
// docs/unknown-inputs.md describes it.
#pragma once

#include <cstdint>

#include <snug/nn/graph/graph.hpp>

namespace snug {

/// The layer of a simplified graph whose values the test reads: the input of the last linear layer, or the
/// logits if the network ends in another way. Either is still in memory after a run.
int feature_layer(const Graph& simplified);

/// With z = (features - mean) / deviation, a picture's novelty is
///   log(1 + |z|^2 - the sum of (direction . z)^2 over the principal directions) + discriminant . z.
/// The first term is large where the training pictures do not explain the features. The second is a linear
/// classifier of those pictures against made-up outliers.
struct NoveltyTest {
  /// The rows of `table`.
  static constexpr int mean_row = 0, inverse_deviation_row = 1, discriminant_row = 2, first_direction_row = 3;

  struct Size {
    int rows = 0, features = 0;
    std::int64_t bytes() const { return std::int64_t{rows} * (features + 4); }  // with the scales
  };
  /// It follows from the graph alone, so a search can cost it: about one byte for 50 weights. A language
  /// model's is zero.
  static Size size_for(const Graph& graph);

  std::vector<std::int8_t> table;           // [rows][features]
  std::vector<float> scales;                // what one step stands for, in each row
  float max_novelty = 0, min_contrast = 0;  // of a known picture

  int rows() const { return static_cast<int>(scales.size()); }
  int features() const { return static_cast<int>(table.size() / scales.size()); }
};

}  // namespace snug
