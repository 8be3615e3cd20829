#include <algorithm>

#include <snug/tensor/error.hpp>
#include <snug/tensor/gemm/small_product.hpp>
#include <snug/tensor/matmul.hpp>
#include <snug/tensor/memory/address_space.hpp>
#include <snug/tensor/threads.hpp>

#ifdef SNUG_OPENBLAS_FILE
#include <cblas.h>
#include <dlfcn.h>
#endif

namespace snug {
namespace {

/// Below this many multiplications, packing the operands and waking a thread cost more than they save.
constexpr double large_gemm_macs = 4e6;
/// A large product is cut into square blocks of the result, one task each, whatever the number of threads.
constexpr int block_side = 256;

void own_gemm(const Tensor& a, const Tensor& b, const Tensor& c) { small_product(a, b.contiguous(), c); }
using BlockGemm = decltype(&own_gemm);

#ifdef SNUG_OPENBLAS_FILE
/// A matrix as BLAS takes it: contiguous along one of its axes.
struct BlasMatrix {
  explicit BlasMatrix(const Tensor& m)
      : transposed(m.strides()[0] == 1 && m.strides()[1] >= m.size(0)),
        matrix(transposed || (m.strides()[1] == 1 && m.strides()[0] >= m.size(1)) ? m : m.clone()) {}

  CBLAS_TRANSPOSE order() const { return transposed ? CblasTrans : CblasNoTrans; }
  int leading_dimension() const { return static_cast<int>(matrix.strides()[transposed ? 1 : 0]); }

  bool transposed;
  Tensor matrix;
};

/// OpenBLAS's matrix product, or null if the library is gone. It is loaded at the first call and not linked,
/// since as it loads it starts a thread for each core, each of which reserves a buffer.
decltype(&cblas_sgemm) sgemm() {
  static const auto function = []() -> decltype(&cblas_sgemm) {
    void* library = dlopen(SNUG_OPENBLAS_FILE, RTLD_LAZY);
    if (!library) return nullptr;
    // Threads are oneTBB's job, and those of OpenBLAS would spin for a tenth of a second.
    reinterpret_cast<decltype(&openblas_set_num_threads)>(dlsym(library, "openblas_set_num_threads"))(1);
    if (void* stop_threads = dlsym(library, "blas_thread_shutdown_"))
      reinterpret_cast<int (*)()>(stop_threads)();
    return reinterpret_cast<decltype(&cblas_sgemm)>(dlsym(library, "cblas_sgemm"));
  }();
  return function;
}

void blas_gemm(const Tensor& a, const Tensor& b, const Tensor& c) {
  const BlasMatrix left(a), right(b);
  sgemm()(CblasRowMajor, left.order(), right.order(), c.size(0), c.size(1), a.size(1), 1, left.matrix.data(),
          left.leading_dimension(), right.matrix.data(), right.leading_dimension(), 0, c.data(),
          static_cast<int>(c.strides()[0]));
}

/// OpenBLAS reserves up to 128 MiB for each thread that calls it. Where that is refused it tries again for
/// ever (https://github.com/OpenMathLib/OpenBLAS/issues/5289), so it is left alone under a limit.
BlockGemm choose_gemm() { return !address_space_is_limited() && sgemm() ? blas_gemm : own_gemm; }
#else
BlockGemm choose_gemm() { return own_gemm; }
#endif

Shape leading_axes(const Tensor& matrices) {
  Shape shape;
  for (int axis = 0; axis < matrices.shape().rank() - 2; ++axis) shape.push_back(matrices.size(axis));
  return shape;
}

/// One product for each position along the leading axes.
Tensor batched_matmul(const Tensor& a, const Tensor& b) {
  const Shape batch = broadcast(leading_axes(a), leading_axes(b));
  const int count = static_cast<int>(batch.count()), m = a.size(-2), k = a.size(-1), n = b.size(-1);
  const auto batch_of = [&](int rows, int columns) {
    Shape shape = batch;
    shape.push_back(rows);
    shape.push_back(columns);
    return shape;
  };
  const Tensor left = a.broadcast_to(batch_of(m, k)).reshape({count * m, k}),
               right = b.broadcast_to(batch_of(k, n)).reshape({count * k, n}),
               products = Tensor::uninitialised({count * m, n});
  side_by_side(count, [&](int i) {
    products.narrow(0, i * m, m).assign(matmul(left.narrow(0, i * m, m), right.narrow(0, i * k, k)));
  });
  return products.reshape(batch_of(m, n));
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  if (a.shape().rank() < 2 || b.shape().rank() < 2 || a.size(-1) != b.size(-2))
    fail("matmul: expected [..., m, k] and [..., k, n], got ", a.shape(), " and ", b.shape());
  if (a.shape().rank() > 2 || b.shape().rank() > 2) return batched_matmul(a, b);
  const int m = a.size(0), n = b.size(1);
  Tensor c = Tensor::uninitialised({m, n});
  if (static_cast<double>(c.count()) * a.size(1) < large_gemm_macs) {
    small_product(a, b, c);
    return c;
  }
  const BlockGemm block_gemm = choose_gemm();
  const int across = divide_up(n, block_side);
  parallel_for(divide_up(m, block_side) * across, [&](int block) {
    const int row = block / across * block_side, rows = std::min(block_side, m - row);
    const int column = block % across * block_side, columns = std::min(block_side, n - column);
    block_gemm(a.narrow(0, row, rows), b.narrow(1, column, columns),
               c.narrow(0, row, rows).narrow(1, column, columns));
  });
  return c;
}

}  // namespace snug
