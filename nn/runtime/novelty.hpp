// The two figures that a NoveltyTest goes by. nn/export/c/novelty.h computes the same.
#pragma once

#include <snug/nn/graph/novelty_test.hpp>
#include <snug/nn/runtime/plan.hpp>

namespace snug {

/// Where a run of `plan` leaves the values of `feature_layer(simplified)`.
View feature_view(const Plan& plan, const Graph& simplified);

/// By the formula of NoveltyTest. Features beyond those of its table are ignored.
float novelty(const NoveltyTest& test, std::span<const float> features);

/// The root of the covariance between each pixel and the next, in pixel values. For a photo that is near its
/// standard deviation. For a flat colour it is near zero even with noise, which neighbours do not share.
float contrast(std::span<const std::uint8_t> pixels, int channels);

}  // namespace snug
