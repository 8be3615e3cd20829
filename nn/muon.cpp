#include <algorithm>
#include <cmath>

#include <snug/nn/muon.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/gemm/small_product.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr int widest_block = 128;  // bounds the work at about 1,000 multiplications for each weight
/// Jordan et al. take five. Three cost less, and leave only the tiniest singular values short of one.
constexpr int newton_schulz_steps = 3;
constexpr float norm_epsilon = 1e-20F;  // so that a matrix of zeros can be divided by its norm

float frobenius_norm(const Tensor& tensor) {
  return std::sqrt(isa().sum_of_squares(tensor.data(), tensor.count())) + norm_epsilon;
}

/// x (a + b G + c G^2), with G = x^T x, takes each singular value s of x to a s + b s^3 + c s^5. These
/// coefficients of Jordan et al. raise small values quickly, and leave the others between 0.7 and 1.2.
Tensor newton_schulz(const Tensor& tall) {
  constexpr float a = 3.4445F, b = -4.775F, c = 2.0315F;
  Tensor x = tall * (1 / frobenius_norm(tall));
  for (int step = 0; step < newton_schulz_steps; ++step) {
    const Tensor gram = small_product(x.transpose(), x), factor = small_product(gram, gram);
    for_each_element([](float& square, float g) { square = b * g + c * square; }, factor, gram);
    for (Index i = 0; i < factor.count(); i += factor.size(0) + 1) factor.data()[i] += a;
    x = small_product(x, factor);
  }
  return x;
}

}  // namespace

Tensor orthogonalised(const Tensor& matrix) {
  if (matrix.size(0) < matrix.size(1)) return orthogonalised(matrix.transpose().clone()).transpose().clone();
  const int columns = matrix.size(1), width = divide_up(columns, divide_up(columns, widest_block));
  if (width == columns) return newton_schulz(matrix);
  Tensor result = Tensor::uninitialised(matrix.shape());
  for (int first = 0; first < columns; first += width) {
    const int own = std::min(width, columns - first);
    result.narrow(1, first, own).assign(newton_schulz(matrix.narrow(1, first, own).clone()));
  }
  return result;
}

void muon_update(const Tensor& weights, const Tensor& direction, float share) {
  const float before = frobenius_norm(weights), step = share * before / frobenius_norm(direction);
  for_each_element([step](float& weight, float d) { weight -= step * d; }, weights, direction);
  for_each_element([scale = before / frobenius_norm(weights)](float& weight) { weight *= scale; }, weights);
}

}  // namespace snug
