#include <algorithm>

#include <snug/tensor/address_space.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/matmul.hpp>
#include <snug/tensor/small_product.hpp>
#include <snug/tensor/threads.hpp>

#ifdef SNUG_OPENBLAS_FILE
#include <cblas.h>
#include <dlfcn.h>
#endif

namespace snug {
namespace {

/// Below this many multiplications, packing the operands and waking a thread cost more than they save.
constexpr double large_product = 4e6;
constexpr int block_side = 256;

void own_product(const Tensor& a, const Tensor& b, const Tensor& c) { small_product(a, b.contiguous(), c); }
using BlockProduct = decltype(&own_product);

#ifdef SNUG_OPENBLAS_FILE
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

void blas_product(const Tensor& a, const Tensor& b, const Tensor& c) {
  const BlasMatrix left(a), right(b);
  sgemm()(CblasRowMajor, left.order(), right.order(), c.size(0), c.size(1), a.size(1), 1, left.matrix.data(),
          left.pitch(), right.matrix.data(), right.pitch(), 0, c.data(), static_cast<int>(c.strides()[0]));
}

/// OpenBLAS reserves up to 128 MiB for each thread that calls it. Where that is refused it tries again for
/// ever (https://github.com/OpenMathLib/OpenBLAS/issues/5289), so it is left alone under a limit.
BlockProduct choose_product() { return !address_space_is_limited() && sgemm() ? blas_product : own_product; }
#else
BlockProduct choose_product() { return own_product; }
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
  const BlockProduct block_product = choose_product();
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
