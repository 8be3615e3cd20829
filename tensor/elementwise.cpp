#include <functional>

#include <snug/tensor/elementwise.hpp>

namespace snug {

Tensor operator+(const Tensor& a, const Tensor& b) { return map(std::plus<>(), a, b); }
Tensor operator-(const Tensor& a, const Tensor& b) { return map(std::minus<>(), a, b); }
Tensor operator*(const Tensor& a, const Tensor& b) { return map(std::multiplies<>(), a, b); }
Tensor operator/(const Tensor& a, const Tensor& b) { return map(std::divides<>(), a, b); }

Tensor operator*(const Tensor& a, float factor) {
  return map([factor](float x) { return x * factor; }, a);
}

Tensor sum_to(const Tensor& tensor, const Shape& shape) {
  if (tensor.shape() == shape) return tensor;
  Tensor sums = Tensor::zeros(shape);
  sums.broadcast_to(tensor.shape()).accumulate(tensor);  // repeated elements collect their whole axis
  return sums;
}

}  // namespace snug
