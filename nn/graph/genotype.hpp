// DARTS's text form of a pair of cells:
//   Genotype(normal=[('sep_conv_3x3', 0), ...], normal_concat=[2, 3], reduce=[...], reduce_concat=range(2,
//   4))
#pragma once

#include <snug/nn/graph/cells.hpp>

namespace snug {

/// Takes the expression as Python would, with comments and whatever stands around it, such as `NAME =`.
/// Throws an InputError with the line at fault.
Genotype parse_genotype(std::string_view text);

std::string to_string(const Genotype& genotype);

}  // namespace snug
