// Runs on two ranks, and holds what they do together against what one does alone.
#define DOCTEST_CONFIG_IMPLEMENT
#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nn/learner.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/ranks.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/isa.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

/// At a rate of one and without momentum, a step takes just the gradient off the weights.
Recipe plain_descent(int batch) {
  return {.batch = batch,
          .optimiser = {.method = Method::momentum, .momentum = 0},
          .schedule = {.curve = Schedule::Curve::constant, .peak = 1}};
}

struct Descent {
  NamedTensors gradients;
  float loss = 0, validation = 0;
};

Descent descend(const Graph& graph, const Dataset& data, const Recipe& recipe, int steps) {
  const auto learner = Learner::make(data, recipe, {Mode::training}, Random(1));
  const NamedTensors before = clone(learner->parameters().values_for(graph));
  Descent descent;
  for (int step = 0; step < steps; ++step) descent.loss = learner->step(graph, {});
  for (const ParameterSpec& spec : graph.parameters()) {
    if (spec.trainable())
      descent.gradients[spec.name] = before.at(spec.name) - learner->parameters().get(spec).value();
  }
  descent.validation = learner->validate(graph);
  const float sum = isa().sum_of_squares(descent.gradients.begin()->second.data(),
                                         descent.gradients.begin()->second.count());
  CHECK(agreed(sum) == sum);  // the ranks hold the very same weights
  return descent;
}

void check_same(const Descent& together, const Descent& alone) {
  CHECK(together.loss == doctest::Approx(alone.loss).epsilon(1e-5));
  for (const auto& entry : alone.gradients) {
    CAPTURE(entry.first);
    CHECK(relative_error(together.gradients.at(entry.first), entry.second, 1e-2) < 1e-4);
  }
}

}  // namespace

TEST_CASE("two ranks' summed gradient is one process's over the same two half-batches") {
  REQUIRE(ranks() == 2);
  const ImageSet set = patterns(96, 12, 1);
  const TrainingData data{Subset::whole(set), Subset::whole(set).slice(0, 33)};
  const Graph graph = build_cell_network(enas_cells(), {1, 4}, {set.shape, 3}, Purpose::inference);
  Recipe recipe = plain_descent(32);
  recipe.augmentation.shift = 1;
  const Descent together = descend(graph, data, recipe, 1);
  const Alone alone;
  CHECK(relative_error(together.gradients.begin()->second,
                       descend(graph, data, recipe, 1).gradients.begin()->second) > 1e-3);
  recipe.micro_batch = 16;
  const Descent halves = descend(graph, data, recipe, 1);
  check_same(together, halves);
}

TEST_CASE("ranks share uneven streams of text, and carry their states") {
  const Corpus corpus = counting_corpus();
  const Graph graph = lstm_model(8, static_cast<int>(corpus.vocabulary.size()));
  for (const int streams : {1, 5}) {
    const Descent together = descend(graph, std::cref(corpus), plain_descent(streams), 3);
    const Alone alone;
    const Descent one = descend(graph, std::cref(corpus), plain_descent(streams), 3);
    check_same(together, one);
    CHECK(together.validation == doctest::Approx(one.validation).epsilon(1e-4));
  }
}

TEST_CASE("each job is done once, alone, and all get its result") {
  int done = 0;
  CHECK(share_out(5, [&](int i) { return ++done, static_cast<float>(i * i + ranks()); }) ==
        std::vector<float>{1, 2, 5, 10, 17});
  CHECK(done == (is_leader() ? 3 : 2));
  CHECK(from_leader([own = rank()] { return "from " + std::to_string(own); }) == "from 0");
}

}  // namespace snug::test

int main(int argc, char** argv) {
  snug::join_ranks();
  const int status = doctest::Context(argc, argv).run();
  snug::leave_ranks(status);
  return status;
}
