// The constants of int8 inference, by TFLite's rules. The runtime and the generated C both take them from
// here, and so give the same bytes.
#pragma once

#include <array>

#include <snug/nn/graph/model.hpp>
#include <snug/nn/graph/simplify.hpp>
#include <snug/nn/runtime/plan.hpp>
#include <snug/tensor/kernels/integer_table.hpp>

namespace snug {

/// The factor value / 2^31 * 2^shift, with value in [2^30, 2^31) or zero.
struct Multiplier {
  std::int32_t value, shift;
};

Multiplier multiplier_for(double factor);
/// x times the multiplier, rounded twice as the kernels and TFLite Micro do.
std::int32_t requantise(std::int32_t x, Multiplier multiplier);
/// `steps` above the zero point, saturated to a byte.
std::int8_t to_byte(std::int32_t steps, int zero_point);

/// An addition requantises both operands to a common unit, after a shift by `kernels::addition_shift`, and
/// then their sum to the output's scale.
struct AdditionMultipliers {
  Multiplier own, other, total;
};
AdditionMultipliers addition_multipliers(Quantisation own, Quantisation other, Quantisation output);

/// Indexed by a value plus 128.
using ByteTable = std::array<std::int8_t, 256>;

/// What an activation makes of each byte: the result of the operations that nn/export/tflite.cpp writes for
/// it.
ByteTable activation_table(Activation kind, Quantisation input, Quantisation output);

/// The bytes -128 to 127 stand for 0 to `highest`. So a positive constant is exactly the byte 127 of its own
/// range.
constexpr Quantisation zero_to(float highest) { return {highest / 255, -128}; }
/// TFLite fixes the scales of these results.
constexpr Quantisation sigmoid_quantisation{1.0F / 256, -128}, tanh_quantisation{1.0F / 128, 0};
/// TFLite's HARD_SWISH refuses an output that is 128 times as fine as its input. So one that comes near gets
/// a coarser scale first, and is converted afterwards.
constexpr Quantisation hard_swish_quantisation(Quantisation input, Quantisation output) {
  return {std::max(output.scale, input.scale / 64), output.zero};
}
/// Of a pixel less 128.
constexpr Quantisation pixel_quantisation{1, -128};

/// One output channel of a layer: byte = zero point + multiplier * (bias + the sum of weight * (input - its
/// zero)).
struct IntegerChannel {
  std::int32_t bias;
  Multiplier multiplier;
};

std::vector<IntegerChannel> integer_channels(const Network& network, int layer);

struct StepConstants {
  StepConstants(const Network& network, const PlannedStep& step);

  // Zero points, in the order of the step's stages. A ReLU raises values to theirs.
  int input = 0, middle = 0, result = 0, residual = 0, sum = 0;
  AdditionMultipliers addition{};
  Multiplier scale{};  // of a global average or a product of maps
  std::optional<ByteTable> table;
};

/// The simplified model behind a depthwise 1x1 layer that normalises its pixels.
Network with_normalisation(const Model& model);
/// Its graph alone, from a graph that is simplified already.
Graph with_normalisation(const Graph& simplified);

/// For each channel of an int8 model, what that layer makes of a pixel.
std::vector<ByteTable> input_tables(const Model& model);

}  // namespace snug
