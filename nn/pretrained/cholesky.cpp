#include <algorithm>
#include <cmath>
#include <limits>

#include <snug/nn/pretrained/cholesky.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/matmul.hpp>

namespace snug {

// By halves, so that nearly all of the work is matrix products. With A = [A11 .; A21 A22] and L21 = A21
// R11^T:
//   R22 is that of the Schur complement A22 - L21 L21^T, and R21 = -R22 L21 R11.
Tensor inverse_cholesky(const Tensor& matrix) {
  const int size = matrix.size(0), upper = size / 2, lower = size - upper;
  if (size == 1)
    return Tensor::full({1, 1}, 1 / std::sqrt(std::max(*matrix.data(), std::numeric_limits<float>::min())));
  const Tensor a11 = matrix.narrow(0, 0, upper).narrow(1, 0, upper), bottom = matrix.narrow(0, upper, lower);
  const Tensor r11 = inverse_cholesky(a11);
  const Tensor l21 = matmul(bottom.narrow(1, 0, upper), r11.transpose());
  const Tensor r22 = inverse_cholesky(bottom.narrow(1, upper, lower) - matmul(l21, l21.transpose()));

  Tensor result = Tensor::zeros({size, size});
  result.narrow(0, 0, upper).narrow(1, 0, upper).assign(r11);
  result.narrow(0, upper, lower).narrow(1, 0, upper).assign(matmul(r22, matmul(l21, r11)) * -1);
  result.narrow(0, upper, lower).narrow(1, upper, lower).assign(r22);
  return result;
}

Tensor cholesky_solve(const Tensor& factor, const Tensor& right) {
  return matmul(factor.transpose(), matmul(factor, right));
}

Tensor select(const Tensor& tensor, int axis, std::span<const int> positions) {
  const Tensor source = tensor.contiguous();
  Index inner = 1;  // the values after each position
  for (int later = axis + 1; later < source.shape().rank(); ++later) inner *= source.size(later);
  Tensor result = Tensor::uninitialised(source.shape().with(axis, static_cast<int>(positions.size())));
  float* to = result.data();
  for (const float* from = source.data(); from < source.data() + source.count();
       from += inner * source.size(axis)) {
    for (const int position : positions) to = std::copy_n(from + position * inner, inner, to);
  }
  return result;
}

}  // namespace snug
