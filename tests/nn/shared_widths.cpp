// Several widths of one weight in one step, as under the sandwich rule.
#include <snug/autograd/arithmetic.hpp>
#include <snug/nn/optimiser.hpp>

#include "support.hpp"

namespace snug::test {

TEST_CASE("every width that ran adds its gradient, whatever the order of passes") {
  const Shape tall{2, 1, 1, 1}, wide{1, 2, 3, 1};
  for (const bool one_pass : {true, false}) {
    CAPTURE(one_pass);
    const Tensor whole = Tensor::full({3, 2, 3, 1}, 100);
    ParameterStore store(Random(0));
    store.adopt({{"w", whole}});
    const auto loss = [&](const Shape& shape, float slope) {
      return sum(store.get({"w", shape, Role::weight})) * slope;
    };
    const Variable first = loss(tall, 1);
    if (!one_pass) first.backward();
    const Variable second = loss(wide, 2);
    CHECK(store.all().size() == 1);  // looking loses nothing
    const Variable third = loss(tall, 4);
    (one_pass ? first + second + third : second + third).backward();

    Optimiser optimiser({.method = Method::momentum, .momentum = 0});
    optimiser.step(store, 1);
    const std::vector<float> expected{98,  93,  98,  98,  98,  98,  100, 95,  100,
                                      100, 100, 100, 100, 100, 100, 100, 100, 100};
    CHECK(to_vector(whole) == expected);
    CHECK(optimiser.step(store, 1) == 0);  // nothing is left over
  }
}

TEST_CASE("a width that ran without a backward pass does not widen the next update") {
  const Tensor whole = Tensor::full({3}, 1);
  ParameterStore store(Random(0));
  store.adopt({{"w", whole}});
  const Variable unused = sum(store.get({"w", {3}, Role::weight}));
  sum(store.get({"w", {1}, Role::weight})).backward();
  Optimiser({.method = Method::momentum, .momentum = 0, .weight_decay = 1}).step(store, 1);
  CHECK(to_vector(whole) == std::vector<float>{-1, 1, 1});
}

}  // namespace snug::test
