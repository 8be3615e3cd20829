#pragma once

#include <snug/data/images.hpp>

namespace snug {

/// Whether mirrored pictures keep their labels, as cats do and left arrows or digits do not. A small network
/// learns the pictures as they are for `steps`, and must then tell every two classes apart as well in the
/// mirror. Where it cannot tell two apart at all, the difference could be just that, so the answer is no.
bool mirroring_keeps_labels(const TrainingData& data, int steps);

}  // namespace snug
