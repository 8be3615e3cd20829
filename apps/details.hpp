// What a run notes for its report, which is drawn without the data or the device.
#pragma once

#include <snug/apps/cli/summary.hpp>
#include <snug/data/images.hpp>
#include <snug/nn/models/cells.hpp>

namespace snug {

/// The costs of a published network of the same kind: ENAS's cells at the size `cells`, ENAS's recurrent
/// cell, or ResNet-8.
void add_baseline(Summary& summary, const Graph& graph, const Device& device,
                  std::optional<CellSize> cells = {});

/// The confusion matrix, and thumbnails of the mistakes that the model was surest of. `logits` has a row for
/// each picture, and `truth` its index in `labels`.
void add_mistakes(Summary& summary, const Tensor& logits, const ImageSet& pictures,
                  const std::vector<int>& truth, const std::vector<std::string>& labels);

}  // namespace snug
