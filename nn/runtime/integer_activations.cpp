// In int8 an activation is a table of 256 bytes. Each is worked out here by the integer arithmetic of the
// TFLite Micro operations that it is exported as, so the runtime, the generated C and TFLite Micro give the
// same bytes.
#include <algorithm>
#include <cmath>

#include <snug/nn/runtime/integer.hpp>

namespace snug {
namespace {

/// An int8 value with its quantisation.
struct Quantised {
  int byte;
  Quantisation quantisation;

  int steps() const { return byte - quantisation.zero; }
  double scale() const { return quantisation.scale; }
  double real() const { return quantisation.real(byte); }
};

/// TFLite's QUANTIZE.
Quantised converted(Quantised x, Quantisation output) {
  return {to_byte(requantise(x.steps(), multiplier_for(x.scale() / output.scale)), output.zero), output};
}

Quantised constant(float value) { return {127, zero_to(value)}; }

/// TFLite's ADD.
Quantised sum(Quantised a, Quantised b, Quantisation output) {
  const AdditionMultipliers by = addition_multipliers(a.quantisation, b.quantisation, output);
  constexpr int gain = 1 << kernels::addition_shift;
  const int total = requantise(a.steps() * gain, by.own) + requantise(b.steps() * gain, by.other);
  return {to_byte(requantise(total, by.total), output.zero), output};
}

/// TFLite's MUL.
Quantised product(Quantised a, Quantised b, Quantisation output) {
  const Multiplier multiplier = multiplier_for(a.scale() * b.scale() / output.scale);
  return {to_byte(requantise(a.steps() * b.steps(), multiplier), output.zero), output};
}

/// TFLite's LOGISTIC.
Quantised logistic(Quantised x) {
  return {sigmoid_quantisation.nearest(1 / (1 + std::exp(-x.real()))), sigmoid_quantisation};
}

/// TFLite's HARD_SWISH, which works on 16-bit fractions (reference/hard_swish.h).
Quantised hard_swish(Quantised x, Quantisation output) {
  constexpr int one = 1 << 15, extra_bits = 7;
  const auto saturated = [](std::int64_t value) {
    return static_cast<int>(std::clamp<std::int64_t>(value, -one, one - 1));
  };
  const auto times = [&](int value, Multiplier by) {
    return (value * saturated((std::int64_t{by.value} + one) >> 16) + one / 2) >> 15;
  };
  const auto shifted_right = [](int value, int bits) {
    return static_cast<int>(std::round(std::ldexp(value, -bits)));
  };

  const int fine = x.steps() * (1 << extra_bits);
  const float fine_scale = x.quantisation.scale / (1 << extra_bits);
  const Multiplier to_output = multiplier_for(fine_scale / output.scale),
                   to_thirds = multiplier_for(fine_scale / (3.0F / one));
  // x / 3, saturated to [-1, 1). The last bit of a left shift comes after the product, which may thus
  // saturate too.
  const int thirds = to_thirds.shift > 0
                         ? saturated(std::int64_t{2} *
                                     times(saturated(std::int64_t{fine} << (to_thirds.shift - 1)), to_thirds))
                         : shifted_right(times(fine, to_thirds), -to_thirds.shift);
  const int gate = (thirds + one) / 2;
  return {to_byte(shifted_right(gate * times(fine, to_output) / one, -to_output.shift), output.zero), output};
}

int activated(Activation kind, Quantised x, Quantisation output) {
  switch (kind) {
    case Activation::none: break;
    case Activation::relu: return std::max(x.byte, output.zero);
    case Activation::sigmoid: return converted(logistic(x), output).byte;
    case Activation::tanh:
      return converted({tanh_quantisation.nearest(std::tanh(x.real())), tanh_quantisation}, output).byte;
    case Activation::swish: return product(x, logistic(x), output).byte;
    case Activation::hard_sigmoid:  // the sum saturates at 0 and 6
      return product(sum(x, constant(3), zero_to(6)), constant(1.0F / 6), output).byte;
    case Activation::relu6: {
      const float six =
          std::min(std::round(6 / output.scale), 255.0F);  // in steps, and in float32 as TFLite has it
      return std::clamp(x.byte, output.zero, output.zero + static_cast<int>(six));
    }
    case Activation::hard_swish:
      return converted(hard_swish(x, hard_swish_quantisation(x.quantisation, output)), output).byte;
  }
  return converted(x, output).byte;
}

}  // namespace

ByteTable activation_table(Activation kind, Quantisation input, Quantisation output) {
  ByteTable table{};
  for (int byte = -128; byte < 128; ++byte)
    table[byte + 128] = static_cast<std::int8_t>(activated(kind, {byte, input}, output));
  return table;
}

}  // namespace snug
