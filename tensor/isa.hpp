// Picks the kernels' instruction set.
#pragma once

#include <string>
#include <vector>

#include <snug/tensor/kernels/integer_table.hpp>

namespace snug {

/// The kernels in use: the fastest that this processor runs, unless SNUG_ISA names others.
const kernels::Table& isa();

/// Those for feature maps of `batch` samples. A batch that fills only half of an AVX-512 vector takes AVX2's,
/// which halves its memory, unless the instruction set was named.
const kernels::Table& isa_for(int batch);

/// The int8 kernels that go with them. AVX-512 without VNNI takes AVX2's.
const kernels::IntegerTable& integer_isa();

/// What this build and processor can run, slowest first.
std::vector<std::string> supported_isas();

/// Switches kernels, for tests and benchmarks; an empty name switches back. Feature maps made before the
/// switch must not be used after it.
void use_isa(const std::string& name);

}  // namespace snug
