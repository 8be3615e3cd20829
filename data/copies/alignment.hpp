// Whether two pictures show the same scene: one is laid over the other, and their details are compared.
#pragma once

#include <snug/data/copies/thumbnail.hpp>

namespace snug {

/// Up to 1: how well the fine details agree once `b` is mirrored, turned, shifted and scaled onto `a`. Every
/// part of the picture counts alike, so that two similar objects on different grounds score low. It is 0 for
/// pictures that differ even at a glance.
float similarity(const Pyramid& a, const Pyramid& b);

}  // namespace snug
