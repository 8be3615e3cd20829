#pragma once

#include <snug/data/images.hpp>

namespace snug {

/// Whether shifted pictures keep their labels, as cats do and a lever's left and right positions do not. The
/// answer is no if one class's mean picture, moved by up to a quarter of its side, becomes another's.
bool shifting_keeps_labels(const Subset& pictures);

}  // namespace snug
