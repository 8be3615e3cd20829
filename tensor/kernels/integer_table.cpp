// Compiled once for each instruction set, like table.cpp.
#include <snug/tensor/kernels/integer_inference.hpp>

namespace snug::SNUG_TARGET {

extern const IntegerTable integer_table;

constinit const IntegerTable integer_table{SNUG_TARGET_NAME, Bytes::tiling, input_offset, infer};

}  // namespace snug::SNUG_TARGET
