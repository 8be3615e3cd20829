#include <algorithm>

#include <snug/tensor/error.hpp>
#include <snug/tensor/gemm/packed_matrix.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>
#include <snug/tensor/window.hpp>

namespace snug {
namespace {

constexpr double min_work_per_thread = 5e5;  // multiplications: about 5 us
constexpr int min_rows_to_pack = 64;

Tensor with_a_contiguous_axis(const Tensor& m) {
  return m.strides()[0] == 1 || m.strides()[1] == 1 ? m : m.clone();
}

int threads_for(double work) {
  return static_cast<int>(std::clamp<double>(work / min_work_per_thread, 1, threads()));
}

/// Part `index` of `count`, in whole panels.
kernels::Range columns_of(int columns, int index, int count) {
  const int width = isa().panel_columns, panels = divide_up(columns, width);
  return {panels * index / count * width, std::min(columns, panels * (index + 1) / count * width)};
}

}  // namespace

bool supports_bf16() {
#if defined(__x86_64__)
  return isa().has_pairs && __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

Matrix matrix_of(const Tensor& tensor) {
  if (tensor.shape().rank() != 2 || (tensor.strides()[0] != 1 && tensor.strides()[1] != 1))
    fail("matrix: expected two axes, one of them contiguous, got a view of ", tensor.shape());
  return {tensor.data(), tensor.size(0), tensor.size(1), tensor.strides()[0], tensor.strides()[1]};
}

Matrix every_row(const Tensor& vector) {
  return vector ? Matrix{vector.values().data(), 1, vector.size(0), 0, 1} : Matrix{};
}

void for_each_block(int rows, int columns, int depth, const std::function<void(kernels::Block)>& task) {
  const int tasks = threads_for(1.0 * rows * columns * depth);
  // With few rows, threads share out the right operand, as far as its panels divide evenly.
  const int width = isa().panel_columns, panels = divide_up(columns, width);
  int across = 1;
  for (int parts = 2; parts <= tasks && rows * across < 96 * tasks; ++parts) {
    if (tasks % parts == 0 && divide_up(panels, parts) * width * parts <= columns * 1.1) across = parts;
  }
  const int down = std::min(tasks / across, rows);
  parallel_for(down * across, [&](int i) {
    const auto top = [&](int part) { return static_cast<int>(Index{rows} * part / down); };
    const kernels::Range own = columns_of(columns, i % across, across);
    if (own.begin < own.end) task({{top(i / across), top(i / across + 1)}, own});
  });
}

void for_each_block(const Stages& stages, const std::function<void(int, kernels::Block)>& task) {
  const auto [count, rows, columns, depth, matrices] = stages;
  // Each thread then reads all the weights. The further away they lie, the more rows it takes to hide that.
  const double bytes = 4.0 * matrices * columns * depth;
  const int min_rows = bytes < 1e6 ? 4 : bytes < 16e6 ? 16 : 32;
  if (rows >= min_rows * threads() && 1.0 * rows * columns * depth > min_work_per_thread / 5) {
    return parallel_for(threads(), [&, parts = threads()](int part) {
      const kernels::Block own{part_of(stages.rows, part, parts), {0, stages.columns}};
      for (int stage = 0; stage < stages.count; ++stage) task(stage, own);
    });
  }
  for (int stage = 0; stage < count; ++stage)
    for_each_block(rows, columns, depth, [&](kernels::Block block) { task(stage, block); });
}

PackedMatrix::PackedMatrix(const Tensor& b, Precision precision, int rows_to_come)
    : values_(with_a_contiguous_axis(b)), depth_(b.size(0)) {
  const bool pairs = precision == Precision::bf16;
  if (pairs && !supports_bf16()) fail("bf16 products need a processor with AVX-512 BF16");
  const Matrix from = matrix_of(values_);
  packed_ = {nullptr, pairs ? divide_up(depth_, 2) : depth_, from.columns, pairs};
  if (!pairs && from.column == 1 && rows_to_come < min_rows_to_pack) return;

  const Tensor panels =
      Tensor::uninitialised({divide_up(from.columns, isa().lanes) * isa().lanes, packed_.words});
  packed_.data = panels.data();
  const int tasks = threads_for(20.0 * static_cast<double>(b.count()));
  parallel_for(tasks, [&](int i) {
    if (const kernels::Range own = columns_of(from.columns, i, tasks); own.begin < own.end)
      isa().pack(from, packed_, own);
  });
  values_ = panels;
}

void PackedMatrix::multiply(const Matrix& a, const Matrix& start, const Matrix& c,
                            kernels::Block block) const {
  if (packed_.data) return isa().multiply_packed(a, packed_, start, c, block);
  const auto [rows, columns] = block;
  for (int r = rows.begin; start.data && start.data != c.data && r < rows.end; ++r) {
    std::copy(start.data + r * start.row + columns.begin, start.data + r * start.row + columns.end,
              c.data + r * c.row + columns.begin);
  }
  isa().product({rows.end - rows.begin, columns.end - columns.begin, depth_, a.data + rows.begin * a.row,
                 a.row, a.column, values_.data() + columns.begin, values_.strides()[0],
                 c.data + rows.begin * c.row + columns.begin, c.row, start.data != nullptr});
}

void PackedMatrix::multiply(const Tensor& a, const Matrix& start, const Tensor& c) const {
  if (a.shape() != Shape{c.size(0), depth_} || c.shape() != Shape{a.size(0), packed_.columns})
    fail("product: ", a.shape(), " times ", Shape{depth_, packed_.columns}, " does not give ", c.shape());
  const Tensor source = with_a_contiguous_axis(a);
  const Matrix left = matrix_of(source), result = matrix_of(c);
  for_each_block(result.rows, result.columns, depth_,
                 [&](kernels::Block block) { multiply(left, start, result, block); });
}

Tensor PackedMatrix::multiply(const Tensor& a) const {
  Tensor c = Tensor::uninitialised({a.size(0), packed_.columns});
  multiply(a, {}, c);
  return c;
}

}  // namespace snug
