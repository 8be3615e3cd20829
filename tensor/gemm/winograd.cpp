#include <snug/tensor/gemm/small_product.hpp>
#include <snug/tensor/gemm/winograd.hpp>

namespace snug {
namespace {

using kernels::winograd::points;

/// G g G^T as one matrix on g's nine taps: [36][9].
const Tensor& kernel_transform() {
  static const Tensor matrix = [] {
    using kernels::winograd::of_kernel, kernels::winograd::patch;
    Tensor result = Tensor::uninitialised({points, 9});
    for (int point = 0; point < points; ++point) {
      for (int tap = 0; tap < 9; ++tap)
        result.at({point, tap}) = of_kernel.at[point / patch][tap / 3] * of_kernel.at[point % patch][tap % 3];
    }
    return result;
  }();
  return matrix;
}

}  // namespace

bool suits_winograd(const kernels::Geometry& geometry, int inputs, int outputs) {
  const auto plain = [](const kernels::Axis& a) { return a.size == 3 && a.stride == 1 && a.dilation == 1; };
  constexpr double transform_cost = 150;  // in multiplications, for a channel of a tile
  const int tiles = winograd_tiles(geometry.rows.out) * winograd_tiles(geometry.columns.out);
  const double pairs = 1.0 * inputs * outputs, pixels = 1.0 * geometry.rows.out * geometry.columns.out;
  return plain(geometry.rows) && plain(geometry.columns) && tiles >= 4 &&
         tiles * (points * pairs + transform_cost * (inputs + outputs)) < 0.6 * 9 * pixels * pairs;
}

Tensor to_winograd(const Tensor& weights) {
  const Tensor by_tap = weights.reshape({weights.size(0) * weights.size(1), 9}).transpose();
  return small_product(kernel_transform(), by_tap).reshape({points, weights.size(0), weights.size(1)});
}

Tensor from_winograd(const Tensor& gradient) {
  const int outputs = gradient.size(1), inputs = gradient.size(2);
  return small_product(kernel_transform().transpose(), gradient.reshape({points, outputs * inputs}))
      .transpose()
      .reshape({outputs, inputs, 3, 3});
}

}  // namespace snug
