// What the int8 kernels offer. The rules of table.hpp hold here too.
//
// They give the very bytes of TFLite Micro's kernels, except that every value and zero point is 128 higher:
// x86 multiplies unsigned inputs by signed weights.
#pragma once

#include <cstdint>

#include <snug/tensor/kernels/table.hpp>

namespace snug::kernels {

/// The factor value / 2^31 * 2^shift, with value in [2^30, 2^31) or zero.
struct Multiplier {
  std::int32_t value, shift;
};

/// A sum of two maps scales each, in steps of 2^-20, to a common unit, and then scales their total.
constexpr int addition_shift = 20;
struct Addition {
  Multiplier own, other, total;
};

/// From a sum to a byte takes this many vectors for each vector of channels: the bias, the multiplier's
/// value, its shifts to the left and to the right, and half of the divisor of the latter.
constexpr int rescale_vectors = 5;

struct BytePixels {
  std::uint8_t* data;  // with a vector's worth of slack behind it
  int pitch;
  int floor, zero;  // the floor is the zero point for a ReLU, and otherwise 0
};

/// As `Step`: output = table[max(floor, operation(input) + residual)].
struct IntegerStep {
  StepKind kind;
  Geometry geometry, staged;
  int inputs, outputs;
  BytePixels input, residual, output;  // the output's zero point is the one before the table
  int middle_zero, result_zero;        // between a separable's stages, and before the residual
  Addition addition;
  Multiplier mean;
  const std::uint8_t* table;                // of an activation; may be null
  const float* depthwise;                   // as in `Step`, with no bias: floats hold these sums exactly
  const std::int32_t* depthwise_rescaling;  // [inputs / lanes][rescale_vectors][lanes]
  /// Per strip, [its vectors][rescale_vectors][lanes] and then [quads of inputs][its vectors][lanes]. Each
  /// run of inputs is filled up to whole quads with weights of zero.
  const std::int32_t* weights;
  const int* strips;
};

struct IntegerTable {
  const char* name;
  Tiling tiling;
  int input_offset;  // that the products take off every input; the bias makes up for it
  void (*infer)(const IntegerStep& step, Range rows, float* scratch);
};

}  // namespace snug::kernels
