// Picks the kernels' instruction set.
#pragma once

#include <string>
#include <vector>

#include <snug/tensor/kernels/table.hpp>

namespace snug {

/// The kernels in use: the fastest that this processor runs, unless SNUG_ISA names others.
const kernels::Table& isa();

/// What this build and processor can run, slowest first.
std::vector<std::string> supported_isas();

/// Switches kernels, for tests and benchmarks. Feature maps made before the switch must not be used after it.
void use_isa(const std::string& name);

}  // namespace snug
