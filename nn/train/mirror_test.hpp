#pragma once

#include <snug/data/images.hpp>

namespace snug {

/// Whether mirrored pictures keep their labels, as cats do and left arrows or digits do not. A small network
/// learns the pictures as they are for `steps`, and must then tell every two classes apart as well in the
/// mirror. Where it cannot tell two apart at all, the difference could be just that, so the answer is no.
bool mirroring_keeps_labels(const TrainingData& data, int steps);

constexpr int mirror_test_steps = 500;
/// The forward MACs of that many steps, roughly, for planning time.
constexpr double mirror_test_macs = mirror_test_steps * 64 * 4e5;

}  // namespace snug
