// What the recurrent operations share: matrices by time step, and the dropout mask between steps.
#pragma once

#include <snug/autograd/recurrent.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {

/// [steps * batch, columns]. One that holds a single step serves every step, for passes without a gradient.
struct Steps {
  Steps() = default;
  Steps(int steps, int samples, int columns)
      : all(Tensor::uninitialised({steps * samples, columns})), batch(samples) {}
  Steps(Tensor rows, int samples) : all(std::move(rows)), batch(samples) {}

  Matrix operator[](int step) const {
    const int columns = all.size(1);
    return {all.data() + (all.size(0) == batch ? 0 : Index{step} * batch * columns), batch, columns, columns,
            1};
  }
  Tensor rows(int first_step, int steps) const { return all.narrow(0, first_step * batch, steps * batch); }

  Tensor all;
  int batch = 0;
};

/// A state, and beside it what the next product reads: the same memory, unless there is a mask.
struct MaskedSteps {
  MaskedSteps() = default;
  MaskedSteps(const Steps& steps, Tensor dropout)
      : plain(steps),
        masked(dropout ? Steps(Tensor::uninitialised(steps.all.shape()), steps.batch) : steps),
        mask(std::move(dropout)) {}

  void apply_mask(int step, kernels::Block block) const {
    if (mask)
      isa().add_scaled(block, mask.size(1), plain[step].data, 1, mask.data(), masked[step].data, false);
  }

  Steps plain, masked;
  Tensor mask;
};

/// The way back through the mask: total += mask * (a b).
class MaskedProduct {
 public:
  explicit MaskedProduct(const Tensor& mask)
      : mask_(mask), product_(mask ? Tensor::uninitialised(mask.shape()) : Tensor()) {}

  void add(const Matrix& a, const PackedMatrix& b, const Matrix& total, kernels::Block block) const {
    if (!mask_) return b.multiply(a, total, total, block);
    b.multiply(a, {}, matrix_of(product_), block);
    isa().add_scaled(block, total.columns, product_.data(), 1, mask_.data(), total.data, true);
  }

 private:
  Tensor mask_, product_;
};

}  // namespace snug
