// Exponentials and the activation functions built on them.
#pragma once

#include <snug/tensor/kernels/loops.hpp>

namespace snug::SNUG_TARGET {

/// e^x = power * (1 + fraction)
struct Exponential {
  Vec power, fraction;
};

/// Splits x into n ln 2 + r with |r| <= ln 2 / 2, where Taylor's series to r^7 is exact to a float.
inline Exponential exponential(Vec x) {
  x = min(broadcast(87), max(broadcast(-87), x));
  const Vec rounder = broadcast(12582912);  // 1.5 * 2^23: adding it drops the fraction
  const Vec n = fma(x, broadcast(1.44269504F), rounder) - rounder;
  const Vec r = fma(n, broadcast(2.12194440e-4F), fma(n, broadcast(-0.693359375F), x));  // ln 2 in two parts
  constexpr float coefficients[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2, 1};
  Vec series = broadcast(1.0F / 5040);
  for (const float coefficient : coefficients) series = fma(series, r, broadcast(coefficient));
  return {power_of_two(n), series * r};
}

inline Vec exp(Vec x) {
  const Exponential e = exponential(x);
  return fma(e.power, e.fraction, e.power);
}

/// 1 + e^-x, as 1 + 2^n 2^r with a polynomial of least relative error (1e-7). Adding one hides the rest,
/// which lets this take fewer steps than `exp`.
inline Vec one_plus_falling_exp(Vec x) {
  const Vec power = min(broadcast(125), max(broadcast(-125), x * broadcast(-1.44269504F))),
            rounder = broadcast(12582912);
  const Vec n = (power + rounder) - rounder, r = power - n;
  constexpr float coefficients[] = {9.6715129e-3F, 5.5507337e-2F, 0.24022242F, 0.69314698F, 1};
  Vec series = broadcast(1.3264727e-3F);
  for (const float coefficient : coefficients) series = fma(series, r, broadcast(coefficient));
  return fma(power_of_two(n), series, broadcast(1));
}

inline Vec sigmoid(Vec x) { return broadcast(1) / one_plus_falling_exp(x); }

/// From e^2x - 1, which stays accurate near zero.
inline Vec tanh(Vec x) {
  const Exponential e = exponential(x + x);
  const Vec less_one = fma(e.power, e.fraction, e.power - broadcast(1));
  return less_one / (less_one + broadcast(2));
}

/// Derivatives, from the functions' results.
inline Vec sigmoid_slope(Vec y) { return y - y * y; }
inline Vec tanh_slope(Vec y) { return broadcast(1) - y * y; }

/// Each activation's `forward(x)`, and its `backward(x, gradient of the result)`, which is the gradient of x.
/// At a kink the derivative is that of PyTorch. There is no general case, so a missing one does not compile.
template <Activation Kind>
struct Function;

template <>
struct Function<Activation::none> {
  static Vec forward(Vec x) { return x; }
  static Vec backward(Vec /*x*/, Vec gradient) { return gradient; }
};

template <>
struct Function<Activation::relu> {
  static Vec forward(Vec x) { return max(zero(), x); }
  static Vec backward(Vec x, Vec gradient) { return if_less(zero(), x, gradient, zero()); }
};

template <>
struct Function<Activation::sigmoid> {
  static Vec forward(Vec x) { return sigmoid(x); }
  static Vec backward(Vec x, Vec gradient) { return gradient * sigmoid_slope(sigmoid(x)); }
};

template <>
struct Function<Activation::tanh> {
  static Vec forward(Vec x) { return tanh(x); }
  static Vec backward(Vec x, Vec gradient) { return gradient * tanh_slope(tanh(x)); }
};

/// x sigmoid(x), also called SiLU.
template <>
struct Function<Activation::swish> {
  static Vec forward(Vec x) { return x / one_plus_falling_exp(x); }
  static Vec backward(Vec x, Vec gradient) {
    const Vec y = sigmoid(x);
    return gradient * fma(x, sigmoid_slope(y), y);
  }
};

/// `inside` where low < x < high, and otherwise zero.
inline Vec if_between(float low, Vec x, float high, Vec inside) {
  return if_less(broadcast(low), x, if_less(x, broadcast(high), inside, zero()), zero());
}

/// clip(x / 6 + 1 / 2, 0, 1), from MobileNetV3 (Howard et al. 2019).
template <>
struct Function<Activation::hard_sigmoid> {
  static Vec forward(Vec x) {
    return min(broadcast(1), max(zero(), fma(x, broadcast(1.0F / 6), broadcast(0.5F))));
  }
  static Vec backward(Vec x, Vec gradient) { return if_between(-3, x, 3, gradient * broadcast(1.0F / 6)); }
};

/// clip(x, 0, 6)
template <>
struct Function<Activation::relu6> {
  static Vec forward(Vec x) { return min(broadcast(6), max(zero(), x)); }
  static Vec backward(Vec x, Vec gradient) { return if_between(0, x, 6, gradient); }
};

/// x hard_sigmoid(x), whose derivative between the kinks is x / 3 + 1 / 2.
template <>
struct Function<Activation::hard_swish> {
  static Vec forward(Vec x) { return x * Function<Activation::hard_sigmoid>::forward(x); }
  static Vec backward(Vec x, Vec gradient) {
    const Vec curved = gradient * fma(x, broadcast(1.0F / 3), broadcast(0.5F));
    return if_less(broadcast(-3), x, if_less(x, broadcast(3), curved, gradient), zero());
  }
};

/// Calls `body<kind>()`, so that the choice is made outside the loop.
template <class Body>
inline void with_activation(Activation kind, const Body& body) {
  switch (kind) {
    case Activation::none: return body.template operator()<Activation::none>();
    case Activation::relu: return body.template operator()<Activation::relu>();
    case Activation::sigmoid: return body.template operator()<Activation::sigmoid>();
    case Activation::tanh: return body.template operator()<Activation::tanh>();
    case Activation::swish: return body.template operator()<Activation::swish>();
    case Activation::hard_sigmoid: return body.template operator()<Activation::hard_sigmoid>();
    case Activation::relu6: return body.template operator()<Activation::relu6>();
    case Activation::hard_swish: return body.template operator()<Activation::hard_swish>();
  }
}

inline void activate(Activation kind, const float* input, Index count, float* output) {
  with_activation(kind, [=]<Activation Kind>() {
    for_each_vector(count, [=](auto at) { at.write(output, Function<Kind>::forward(at.read(input))); });
  });
}

inline void activate_backward(Activation kind, const float* input, const float* gradient, Index count,
                              float* input_gradient) {
  with_activation(kind, [=]<Activation Kind>() {
    for_each_vector(count, [=](auto at) {
      at.write(input_gradient, Function<Kind>::backward(at.read(input), at.read(gradient)));
    });
  });
}

}  // namespace snug::SNUG_TARGET
