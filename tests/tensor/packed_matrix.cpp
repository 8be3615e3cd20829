#include <bit>
#include <cmath>

#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/gemm/packed_matrix.hpp>
#include <snug/tensor/threads.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

Tensor rounded_to_bf16(const Tensor& x) {
  return map(
      [](float v) { return std::bit_cast<float>((std::bit_cast<std::uint32_t>(v) + 0x8000) & 0xFFFF0000); },
      x);
}

Tensor plain_product(const Tensor& a, const Tensor& b, const Tensor& bias) {
  const Tensor left = a.contiguous(), right = b.transpose().contiguous();
  Tensor c = Tensor::uninitialised({a.size(0), b.size(1)});
  for (Index i = 0, depth = a.size(1); i < c.size(0); ++i) {
    for (Index j = 0; j < c.size(1); ++j) {
      double sum = bias.data()[j];
      for (Index k = 0; k < depth; ++k)
        sum += static_cast<double>(left.data()[i * depth + k]) * right.data()[j * depth + k];
      c.data()[i * c.size(1) + j] = static_cast<float>(sum);
    }
  }
  return c;
}

}  // namespace

TEST_CASE("packed products in every layout and precision, around every tile and block") {
  on_every_isa([] {
    Random random(1);
    for (int trial = 0; trial < cases(120); ++trial) {
      const int long_axis = trial % 6;
      const int m = random.between(1, long_axis == 0 ? 330 : 14),
                n = random.between(1, long_axis == 1 ? 600 : 70);
      const int k = random.between(1, long_axis == 2 ? 2100 : 35);
      const auto matrix = [&](int rows, int columns) {
        const bool turned = random.chance(0.5F);
        const Tensor wide = Tensor::uniform({turned ? columns : rows, (turned ? rows : columns) + 3}, 1,
                                            Random(random.bits()));
        const Tensor part = wide.narrow(1, 3, wide.size(1) - 3);
        return turned ? part.transpose() : part;
      };
      const Tensor a = matrix(m, k), b = matrix(k, n), bias = Tensor::uniform({n}, 1, random);
      INFO(m, " x ", k, " x ", n);
      const Tensor frame = Tensor::full({m, n + 2}, 7), c = frame.narrow(1, 1, n);
      PackedMatrix(b, Precision::fp32, trial % 2 == 0 ? 1 : 1000).multiply(a, every_row(bias), c);
      CHECK(relative_error(c, plain_product(a, b, bias)) < 1e-5);
      if (supports_bf16()) {
        PackedMatrix(b, Precision::bf16).multiply(a, every_row(bias), c);
        CHECK(relative_error(c, plain_product(rounded_to_bf16(a), rounded_to_bf16(b), bias)) < 1e-5);
      } else {
        CHECK_HAS(error_of<std::invalid_argument>([&] { PackedMatrix(b, Precision::bf16); }), "AVX-512 BF16");
      }
      for (const int column : {0, n + 1})
        CHECK(relative_error(frame.narrow(1, column, 1), Tensor::full({m, 1}, 7)) == 0);
    }
  });
}

TEST_CASE("blocks cover a product exactly once, on any number of threads") {
  for (const int count : {1, 2, 3, 6, 16}) {
    set_threads(count);
    for (const auto& [rows, columns] : {std::pair{1, 5000}, {64, 1000}, {32, 320}, {2240, 70}, {5, 3}}) {
      const Tensor visits = Tensor::zeros({rows, columns});
      for_each_block(rows, columns, 100'000, [&](kernels::Block block) {
        visits.narrow(0, block.rows.begin, block.rows.end - block.rows.begin)
            .narrow(1, block.columns.begin, block.columns.end - block.columns.begin)
            .accumulate(Tensor::full({}, 1));
      });
      CHECK(relative_error(visits, Tensor::full(visits.shape(), 1)) == 0);
    }
  }
  set_threads(0);
}

}  // namespace snug::test
