#include <algorithm>

#include <snug/tensor/error.hpp>
#include <snug/tensor/matmul.hpp>
#include <snug/tensor/small_product.hpp>
#include <snug/tensor/threads.hpp>

#if SNUG_OPENBLAS
#include <cblas.h>

extern "C" [[gnu::weak]] int
blas_thread_shutdown_();  // NOLINT(readability-identifier-naming): in threaded builds
#endif

namespace snug {
namespace {

/// Below this many multiplications, packing the operands and waking a thread cost more than they save.
constexpr double large_product = 4e6;
constexpr int block_side = 256;

#if SNUG_OPENBLAS
/// A matrix as BLAS takes it: contiguous along one of its axes.
struct BlasMatrix {
  explicit BlasMatrix(const Tensor& m)
      : transposed(m.strides()[0] == 1 && m.strides()[1] >= m.size(0)),
        matrix(transposed || (m.strides()[1] == 1 && m.strides()[0] >= m.size(1)) ? m : m.clone()) {}

  CBLAS_TRANSPOSE order() const { return transposed ? CblasTrans : CblasNoTrans; }
  int pitch() const { return static_cast<int>(matrix.strides()[transposed ? 1 : 0]); }

  bool transposed;
  Tensor matrix;
};

// Threads are oneTBB's job. OpenBLAS starts its own as it loads, and they would spin for a tenth of a second.
[[maybe_unused]] const int single_threaded =
    (openblas_set_num_threads(1), blas_thread_shutdown_ ? blas_thread_shutdown_() : 0);

void block_product(const Tensor& a, const Tensor& b, const Tensor& c) {
  const BlasMatrix left(a), right(b);
  cblas_sgemm(CblasRowMajor, left.order(), right.order(), c.size(0), c.size(1), a.size(1), 1,
              left.matrix.data(), left.pitch(), right.matrix.data(), right.pitch(), 0, c.data(),
              static_cast<int>(c.strides()[0]));
}
#else
void block_product(const Tensor& a, const Tensor& b, const Tensor& c) { small_product(a, b.contiguous(), c); }
#endif

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  if (a.shape().rank() != 2 || b.shape().rank() != 2 || a.size(1) != b.size(0)) {
    fail("matmul: expected [m, k] and [k, n], got ", a.shape(), " and ", b.shape());
  }
  const int m = a.size(0), n = b.size(1);
  Tensor c = Tensor::uninitialised({m, n});
  if (static_cast<double>(c.count()) * a.size(1) < large_product) {
    small_product(a, b, c);
    return c;
  }
  const int across = divide_up(n, block_side);
  parallel_for(divide_up(m, block_side) * across, [&](int block) {
    const int row = block / across * block_side, rows = std::min(block_side, m - row);
    const int column = block % across * block_side, columns = std::min(block_side, n - column);
    block_product(a.narrow(0, row, rows), b.narrow(1, column, columns),
                  c.narrow(0, row, rows).narrow(1, column, columns));
  });
  return c;
}

}  // namespace snug
