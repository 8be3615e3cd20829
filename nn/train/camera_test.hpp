// How far a camera's effects can go before they would change a picture's label.
#pragma once

#include <snug/data/camera_effects.hpp>
#include <snug/data/images.hpp>

namespace snug {

/// The usual effects, each weakened until it keeps the classes apart. Where a simple statistic, such as the
/// brightness, tells two classes apart by itself, no effect may move it across the gap between them.
CameraEffects effects_that_keep_labels(const Subset& pictures);

}  // namespace snug
