// Made-up pictures that belong to no class, for outlier exposure (Hendrycks et al. 2019) without a data set.
#pragma once

#include <snug/data/picture.hpp>
#include <snug/tensor/random.hpp>

namespace snug {

/// The "dead leaves" model of natural images: shaded ellipses and rectangles that cover each other.
std::vector<std::uint8_t> dead_leaves(const MapShape& shape, Random random);

/// An object that does not exist: a patch of `photo`, warped and recoloured, on a plain background.
std::vector<std::uint8_t> warped_patch(const Picture& photo, Random random);

}  // namespace snug
