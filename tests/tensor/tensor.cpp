#include <algorithm>
#include <atomic>
#include <numeric>

#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/lane_map.hpp>
#include <snug/tensor/threads.hpp>

#include "support.hpp"

namespace snug::test {

using Values = std::vector<float>;

TEST_CASE("views share memory and clones do not") {
  const Tensor t({2, 3}, {1, 2, 3, 4, 5, 6});
  const Tensor copy = t.clone(), column = t.narrow(1, 1, 1);
  CHECK(to_vector(t.transpose()) == Values{1, 4, 2, 5, 3, 6});
  CHECK(to_vector(t.transpose().reshape({6})) == Values{1, 4, 2, 5, 3, 6});
  CHECK_FALSE(column.is_contiguous());
  column.assign(Tensor::full({}, 0));
  CHECK(to_vector(t) == Values{1, 0, 3, 4, 0, 6});
  CHECK(copy.at({1, 1}) == 5);
}

TEST_CASE("arithmetic broadcasts, and sum_to undoes it") {
  const Tensor column({2, 1}, {10, 20}), row({3}, {1, 2, 3});
  CHECK(to_vector(column + row) == Values{11, 12, 13, 21, 22, 23});
  CHECK(to_vector(sum_to(column * row, {3})) == Values{30, 60, 90});
  CHECK(to_vector(sum_to(column - row, {2, 1})) == Values{24, 54});
  CHECK(sum_to(column / Tensor::full({}, 10), {}).item() == 3);
}

TEST_CASE("shape errors name the operation and the shapes") {
  const Tensor t = Tensor::zeros({2, 3});
  CHECK_HAS(error_of<std::invalid_argument>([&] { t + Tensor::zeros({2}); }), "[2, 3] and [2]");
  CHECK_HAS(error_of<std::invalid_argument>([&] { t.reshape({5}); }), "reshape");
  CHECK_HAS(error_of<std::invalid_argument>([&] { t.narrow(1, 2, 2); }), "narrow");
  CHECK_HAS(error_of<std::invalid_argument>([&] { t.at({2, 0}); }), "outside");
}

#if !defined(__SANITIZE_ADDRESS__)
TEST_CASE("the pool reuses memory however the sizes change") {
  const PoolUsage before = pool_usage();
  Random random(1);
  std::vector<Buffer> live(20);
  for (int i = 0; i < 5000; ++i) {
    Buffer& slot = live[random.below(20)];
    slot = allocate(random.between(10'000, 500'000));
    REQUIRE(reinterpret_cast<std::uintptr_t>(slot.get()) % 64 == 0);
  }
  CHECK(pool_usage().in_use > before.in_use);
  CHECK(pool_usage().reserved <= before.reserved + (128 << 20));  // of 5 GB asked for in all
  live.clear();
  CHECK(pool_usage().in_use == before.in_use);
}
#endif

TEST_CASE("random streams depend only on their seed and name") {
  Random used(7);
  const Random fork = used.fork("a").fork(3);
  CHECK(Random(fork).bits() == Random(7).fork("a").fork(3).bits());
  CHECK(Random(fork).bits() != Random(7).fork("a").fork(4).bits());
  CHECK(Random(0).bits() == 0xE220A8397B1DCDAF);  // SplitMix64's first

  double sum = 0, squares = 0;
  for (int i = 0; i < 20000; ++i) {
    const double x = used.normal();
    sum += x;
    squares += x * x;
  }
  CHECK(std::abs(sum / 20000) < 0.03);
  CHECK(std::abs(squares / 20000 - 1) < 0.05);
}

TEST_CASE("parallel_for runs each task once and passes exceptions on") {
  set_threads(3);
  std::vector<std::atomic<int>> runs(100);
  parallel_for(100, [&](int i) { ++runs[i]; });
  CHECK(std::ranges::all_of(runs, [](const auto& count) { return count == 1; }));
  CHECK_HAS(error_of([] { parallel_for(8, [](int) { fail<InputError>("from a task"); }); }), "from a task");
  set_threads(0);
}

TEST_CASE("a lane map holds any batch") {
  on_every_isa([] {
    for (const int batch : {1, 4, 16, 19}) {
      const Tensor images = Tensor::uniform({batch, 3, 2, 5}, 1, Random(batch));
      CHECK(to_vector(LaneMap(images).to_tensor()) == to_vector(images));
    }
  });
}

TEST_CASE("same padding is TensorFlow's") {
  const kernels::Axis even = Window::square(3, 2).over({32, 32, 1}).rows,
                      odd = Window::square(5, 2).over({7, 7, 1}).rows;
  CHECK((even.out == 16 && even.pad == 0));
  CHECK((odd.out == 4 && odd.pad == 2));
}

}  // namespace snug::test
