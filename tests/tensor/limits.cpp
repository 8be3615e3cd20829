// Axes, tensors that hold nothing, and sizes at the edge of what can be addressed.
#include <algorithm>
#include <limits>

#include <sys/resource.h>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/gemm/small_product.hpp>
#include <snug/tensor/matmul.hpp>

#include "support.hpp"

namespace snug::test {

TEST_CASE("negative axes count from the end, and axes that a shape lacks throw") {
  const Tensor x({2, 3}, {1, 2, 3, 4, 5, 6});
  CHECK((x.size(-1) == 3 && x.size(-2) == 2));
  CHECK(x.shape().with(-1, 7) == Shape{2, 7});
  CHECK(to_vector(x.narrow(-1, 1, 1)) == std::vector<float>{2, 5});
  CHECK(to_vector(x.transpose(-1, -2)) == std::vector<float>{1, 4, 2, 5, 3, 6});
  for (const int axis : {-3, 2, 5, std::numeric_limits<int>::min()}) {
    CHECK_HAS(error_of<std::invalid_argument>([&] { return x.size(axis); }), "no axis");
    CHECK_THROWS_AS(x.narrow(axis, 0, 1), std::invalid_argument);
  }
  CHECK_THROWS_AS(Tensor::full({}, 1).size(0), std::invalid_argument);

  const Variable v = Variable::trainable(x);
  CHECK(to_vector(sum(v, -1).value()) == std::vector<float>{6, 15});
  check_gradients(
      [&] {
        return concatenate({transpose(transpose(v, -1, 0), 0, -1), narrow(v, -1, 1, 2)}, -1);
      },
      {v});
}

TEST_CASE("a tensor that holds nothing has no elements") {
  const Tensor nothing, one = Tensor::full({}, 1);
  CHECK((nothing.count() == 0 && nothing.values().empty() && !nothing.clone()));
  CHECK_THROWS_AS(nothing.at({}), std::invalid_argument);
  CHECK_THROWS_AS(nothing.item(), std::invalid_argument);
  CHECK_THROWS_AS(nothing.reshape({1}), std::invalid_argument);
  CHECK_THROWS_AS(one + nothing, std::invalid_argument);
  CHECK_THROWS_AS(one.assign(nothing), std::invalid_argument);
}

TEST_CASE("a leaf's gradient can be changed in place without touching another") {
  for (const Shape& shape : {Shape{}, Shape{1}, Shape{3}}) {
    const Variable a = Variable::trainable(Tensor::zeros(shape)),
                   b = Variable::trainable(Tensor::zeros(shape));
    sum(a + b).backward();
    a.gradient().accumulate(Tensor::full({}, 1));
    CHECK(to_vector(a.gradient()) == std::vector<float>(shape.count(), 2));
    CHECK(to_vector(b.gradient()) == std::vector<float>(shape.count(), 1));
  }
}

TEST_CASE("sizes that would wrap are refused") {
  constexpr int huge = 1 << 30;
  CHECK_THROWS_AS((Shape{huge, huge, huge}), std::invalid_argument);
  // Its bytes come to zero in a size_t.
  CHECK_THROWS_AS(allocate(std::numeric_limits<std::ptrdiff_t>::max() / 2 + 1), std::bad_alloc);
  CHECK_THROWS_AS(allocate(-1), std::bad_alloc);
}

#if !defined(__SANITIZE_ADDRESS__)
TEST_CASE("trimming the pool returns free regions, and spares the neighbours of free buffers") {
  constexpr int odd_size = 10'016;  // floats: pooled, and no whole number of pages
  const Tensor before = Tensor::full({odd_size}, 1);
  Tensor between = Tensor::full({odd_size}, 2);
  const Tensor after = Tensor::full({odd_size}, 3);
  between = {};
  Tensor::uninitialised({50'000'000});  // a region of its own
  const std::size_t reserved = pool_usage().reserved;
  trim_pool();
  CHECK(pool_usage().reserved <= reserved - 200'000'000);
  CHECK(std::ranges::count(before.values(), 1.0F) == odd_size);
  CHECK(std::ranges::count(after.values(), 3.0F) == odd_size);
}

TEST_CASE("under a limit on memory a large product is the engine's own, since OpenBLAS could hang" *
          doctest::skip(emulated())) {
  const Tensor a = Tensor::uniform({20, 1100}, 1, Random(1)), b = Tensor::uniform({1100, 200}, 1, Random(2));
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_DATA, &usual) == 0);
  const rlimit finite{std::min(usual.rlim_cur, RLIM_INFINITY / 2), usual.rlim_max};
  REQUIRE(setrlimit(RLIMIT_DATA, &finite) == 0);
  const Tensor product = matmul(a, b);
  setrlimit(RLIMIT_DATA, &usual);
  CHECK((to_vector(product) == to_vector(small_product(a, b))));  // to the last bit
}
#endif

}  // namespace snug::test
