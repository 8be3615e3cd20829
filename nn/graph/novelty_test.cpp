#include <algorithm>

#include <snug/nn/graph/novelty_test.hpp>
#include <snug/nn/graph/simplify.hpp>

namespace snug {
namespace {

constexpr int weights_per_byte = 50, max_table_bytes = 4608, max_rows = 16;
/// With a direction for every feature, nothing would be left unexplained.
constexpr int min_features_per_direction = 4;

bool has_matrix(const Layer& layer) { return layer.traits().parameters == ParameterSet::dense_filter; }

}  // namespace

int feature_layer(const Graph& simplified) {
  const int output = simplified.outputs()[0];
  if (output != simplified.size() - 1 || !has_matrix(simplified[output])) return output;
  const int input = simplified[output].inputs[0];
  // A depthwise layer is fused with the matrix after it, so its values are never stored.
  return simplified[input].shape.pixels() == 1 && simplified[input].kind != LayerKind::depthwise ? input
                                                                                                 : output;
}

NoveltyTest::Size NoveltyTest::size_for(const Graph& graph) {
  if (graph.task().text) return {};
  const Graph simplified = simplify(graph);
  std::int64_t weights = 0;
  for (const Layer& layer : simplified.layers()) {
    if (has_matrix(layer))
      weights +=
          std::int64_t{simplified.input_shape(layer).channels} * layer.window.taps() * layer.shape.channels;
  }
  const int features =
      std::min(simplified[feature_layer(simplified)].shape.channels, max_table_bytes / first_direction_row);
  const auto bytes = static_cast<int>(std::min<std::int64_t>(weights / weights_per_byte, max_table_bytes));
  const int most_rows = std::min(max_rows, first_direction_row + features / min_features_per_direction);
  return {std::clamp(bytes / features, first_direction_row, most_rows), features};
}

}  // namespace snug
