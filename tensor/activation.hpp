// The activation functions, and the one table of what is known about each.
//
// A new one needs a row here, and the compiler then asks for the rest: its vector code in
// kernels/activations.hpp, its bytes in nn/runtime/integer_activations.cpp, and its operations in
// nn/export/onnx.cpp and tflite.cpp. Kernels include this header for the enumeration, and call nothing in it.
#pragma once

namespace snug {

enum class Activation { none, relu, sigmoid, tanh, swish, hard_sigmoid, relu6, hard_swish };

struct ActivationTraits {
  const char* name = nullptr;     // in model files and reports
  const char* formula = nullptr;  // of the float x, as the generated C computes it
  /// Beyond these inputs the output no longer changes in int8, so the quantiser spends no range there.
  float lowest_input = -__builtin_inff(), highest_input = __builtin_inff();
  bool only_clips = false;        // each output is its input or a bound, so in int8 both have one scale
  bool uses_exponential = false;  // which costs several times as much as a piecewise polynomial
};

constexpr ActivationTraits traits_of(Activation activation) {
  switch (activation) {
    case Activation::none: return {.name = "none", .formula = "x"};
    case Activation::relu:
      return {.name = "relu", .formula = "x < 0.0f ? 0.0f : x", .lowest_input = 0, .only_clips = true};
    case Activation::sigmoid:
      return {.name = "sigmoid", .formula = "1.0f / (1.0f + exponential(-x))", .uses_exponential = true};
    case Activation::tanh:
      return {.name = "tanh",
              .formula = "1.0f - 2.0f / (1.0f + exponential(2.0f * x))",
              .uses_exponential = true};
    case Activation::swish:
      return {.name = "swish",
              .formula = "x / (1.0f + exponential(-x))",
              .lowest_input = -6.5F,  // a sigmoid in int8 is zero from here down
              .uses_exponential = true};
    case Activation::hard_sigmoid:
      return {.name = "hard_sigmoid",
              .formula = "x < -3.0f ? 0.0f : x > 3.0f ? 1.0f : x * (1.0f / 6) + 0.5f",
              .lowest_input = -3,
              .highest_input = 3};
    case Activation::relu6:
      return {.name = "relu6",
              .formula = "x < 0.0f ? 0.0f : x > 6.0f ? 6.0f : x",
              .lowest_input = 0,
              .highest_input = 6,
              .only_clips = true};
    case Activation::hard_swish:
      return {.name = "hard_swish",
              .formula = "x < -3.0f ? 0.0f : x > 3.0f ? x : x * (x * (1.0f / 6) + 0.5f)",
              .lowest_input = -3};
  }
  return {};
}

constexpr const char* name_of(Activation activation) { return traits_of(activation).name; }

}  // namespace snug
