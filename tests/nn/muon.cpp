#include <snug/nn/muon.hpp>
#include <snug/nn/optimiser.hpp>
#include <snug/nn/schedule.hpp>
#include <snug/tensor/elementwise.hpp>

#include "support.hpp"

namespace snug::test {

TEST_CASE("orthogonalising brings unlike singular values near one, and keeps their directions") {
  // Each column has one value, in a row of its own, so those are the singular values.
  for (const int columns : {5, cases(140)}) {
    const Tensor tall = Tensor::zeros({columns + 3, columns});
    for (int j = 0; j < columns; ++j)
      tall.at({j + 2, j}) = (j % 2 == 0 ? 1.0F : -1.0F) * static_cast<float>(1 + j % 4);
    const Tensor result = orthogonalised(tall);
    int faults = 0;
    for_each_element(
        [&](float before, float after) {
          const float value = before < 0 ? -after : after;
          faults += before == 0 ? after != 0 : value < 0.6F || value > 1.25F;
        },
        tall, result);
    CHECK(faults == 0);
    CHECK(to_vector(orthogonalised(tall.transpose().clone()).transpose()) == to_vector(result));
  }
  CHECK(to_vector(orthogonalised(Tensor::zeros({2, 2}))) == std::vector<float>(4, 0));
}

TEST_CASE("Muon turns a convolution by its share however small the gradient, and leaves vectors to SGD") {
  const ParameterStore store(
      NamedTensors{{"mix", Tensor({2, 2, 1, 1}, {3, 0, 0, 4})}, {"bias", Tensor({1}, {1})}});
  const Variable &mix = store.all().at("mix"), &bias = store.all().at("bias");
  mix.sink().add(Tensor({2, 2, 1, 1}, {0, 1e-6F, 0, 0}));
  bias.sink().add(Tensor({1}, {2}));
  Optimiser({.momentum = 0, .muon_rate_multiple = 7.5F}).step(store, 0.1F);
  // (3, -3.75, 0, 4) has a length of 6.25, which goes back to 5.
  CHECK(relative_error(mix.value(), Tensor({2, 2, 1, 1}, {2.4F, -3, 0, 3.2F})) < 1e-5);
  CHECK(bias.value().item() == doctest::Approx(0.8));
}

TEST_CASE("a long run's rate is eased") {
  const Schedule schedule{.peak = 1, .warm_up = 0.5, .easing = 0.5};
  CHECK(schedule.rate({10, 20}) == doctest::Approx(1));
  CHECK(schedule.rate({40, 80}) == doctest::Approx(0.5));
}

}  // namespace snug::test
