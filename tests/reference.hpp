// The operations on feature maps as plain loops in double precision, sharing nothing with the kernels.
// Every number is on a scalar tape, so the gradients follow from the forward loops alone.
#pragma once

#include <vector>

#include <snug/tensor/activation.hpp>
#include <snug/tensor/tensor.hpp>
#include <snug/tensor/window.hpp>

namespace snug::test {

/// A place on the tape.
using Number = int;

struct Array {
  Shape shape;
  std::vector<Number> numbers;

  Number& at(int a, int b, int c, int d) {
    return numbers[((a * shape[1] + b) * shape[2] + c) * shape[3] + d];
  }
  Number at(int a, int b, int c, int d) const {
    return numbers[((a * shape[1] + b) * shape[2] + c) * shape[3] + d];
  }
};

/// Maps are [batch, height, width, channels].
class Reference {
 public:
  Array input(const Tensor& values);

  /// Depthwise if `per_channel`.
  Array convolve(const Array& x, const Array& weights, const Window& window, bool per_channel);
  Array pool(const Array& x, const Window& window, bool maximum);
  Array batch_norm(const Array& x, const Array& gain, const Array& bias);
  Array activate(const Array& x, Activation activation);
  /// A gate of one pixel is broadcast.
  Array multiply(const Array& x, const Array& gate);
  /// a + factors[sample] * b
  Array add(const Array& a, const Array& b, const std::vector<float>& factors);

  Tensor values(const Array& array) const;
  /// Differentiates sum(output * weighting).
  void backward(const Array& output, const Tensor& weighting);
  Tensor gradient(const Array& array) const;

 private:
  struct Slope {
    Number of, by;
    double slope;
  };

  Number number(double value);
  /// `slope` is the derivative of the newest number by `input`.
  void depends(Number input, double slope);

  std::vector<double> values_, gradients_;
  std::vector<Slope> slopes_;
};

}  // namespace snug::test
