#pragma once

#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

/// The sum of matrices' rows: a bias's gradient. Each thread adds rows that are in its own cache, to sums
/// that are cut by shape alone.
class RowSums {
 public:
  explicit RowSums(int columns) : sums_(Tensor::zeros({runs, columns})) {}

  /// Calls `prepare(index, row)` on each row of the contiguous `rows`, and then adds it.
  template <class Prepare>
  void add(const Tensor& rows, const Prepare& prepare) const {
    const int count = rows.size(0), columns = rows.size(1);
    parallel_for(runs, [&](int run) {
      for (Index i = Index{count} * run / runs; i < Index{count} * (run + 1) / runs; ++i) {
        float* row = rows.data() + i * columns;
        prepare(i, row);
        isa().add_scaled({{0, 1}, {0, columns}}, columns, row, 1, nullptr,
                         sums_.data() + Index{run} * columns, true);
      }
    });
  }

  Tensor total() const { return sum_to(sums_, {sums_.size(1)}); }

 private:
  static constexpr int runs = 16;
  Tensor sums_;
};

}  // namespace snug
