// Whole short runs: their losses, which weights they deliver, and what Muon may turn.
#include <algorithm>

#include <snug/nn/graph/builder.hpp>
#include <snug/nn/graph/compact.hpp>
#include <snug/nn/models/models.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/train/training_plan.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/isa.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

/// Each step's loss must be `expected`'s. They were recorded from this code, whose gradients
/// tests/oracle/compare_with_pytorch.py checks, so they tell when the start, the batches or an update change.
void check_losses(const Graph& graph, const Dataset& data, const Recipe& recipe,
                  const std::vector<float>& expected) {
  on_every_isa([&] {
    const std::unique_ptr<Learner> learner = Learner::make(data, recipe, {Mode::training}, Random(1));
    for (const float loss : expected) {
      const Position position{learner->steps() + 0.5, static_cast<int>(expected.size())};
      CHECK(learner->step(graph, position) == doctest::Approx(loss).epsilon(1e-3));
    }
  });
}

std::vector<float> validation_scores(const TrainingResult& result) {
  std::vector<float> scores;
  for (const TrainingRound& round : result.rounds) {
    if (round.validation) scores.push_back(*round.validation);
  }
  return scores;
}

float length(const Tensor& weights) {
  return std::sqrt(isa().sum_of_squares(weights.data(), weights.count()));
}

}  // namespace

TEST_CASE("a short run on pictures has the losses that it had") {
  const ImageSet set = patterns(48, 6, 1);
  const Graph graph = build_compact(
      {6,
       4,
       1,
       Activation::swish,
       true,
       {{BlockKind::dense, 1, 4, 3, 1}, {BlockKind::separable, 1, 6}, {BlockKind::inverted, 1, 6, 3, 1}}},
      {set.shape, 3});
  const Recipe recipe{
      .batch = 16,
      .optimiser = {.weight_decay = 1e-3F, .max_gradient_norm = 5, .muon_rate_multiple = 0.09F},
      .schedule = {.peak = 0.2},
      .label_smoothing = 0.1F};
  check_losses(graph, TrainingData{Subset::whole(set), Subset::whole(set)}, recipe,
               {1.3329F, 1.1719F, 1.0631F, 0.9346F, 0.8536F, 0.7540F, 0.6922F, 0.6460F});
}

TEST_CASE("a short run on text has the losses that it had") {
  const Corpus corpus = counting_corpus();
  const Recipe recipe{.batch = 4,
                      .optimiser = {.method = Method::adamw, .weight_decay = 0.1F, .max_gradient_norm = 0.5F},
                      .schedule = {.peak = 0.1},
                      .sequence = 10};
  check_losses(lstm_model(8, static_cast<int>(corpus.vocabulary.size())), std::cref(corpus), recipe,
               {2.4459F, 2.4559F, 2.4185F, 2.3429F, 2.1941F, 2.0763F, 2.0220F, 1.9500F});
}

TEST_CASE("the best weights for text are those of the lowest perplexity") {
  Corpus corpus = counting_corpus();
  corpus.train.resize(161);
  corpus.validation.resize(80);
  const Recipe recipe{.batch = 4,
                      .optimiser = {.method = Method::adam},
                      .schedule = {.peak = 0.05},
                      .keeps_best = true,
                      .sequence = 10};
  const TrainingResult result = train(lstm_model(8, static_cast<int>(corpus.vocabulary.size())),
                                      std::cref(corpus), {recipe, {.steps = {20}}});
  const std::vector<float> scores = validation_scores(result);
  REQUIRE(std::ranges::min(scores) < std::ranges::max(scores));
  CHECK(result.validation == std::ranges::min(scores));
}

TEST_CASE("rising accuracy is no stall, so averaging waits for the last quarter" *
          doctest::skip(emulated())) {
  const ImageSet set = patterns(30, 4, 1), validation = patterns(300, 4, 2);
  GraphBuilder net;
  net.graph.add_output(net.linear(
      net.global_average(net.relu(net.convolution(net.input(set.shape), "c", 8, Window::square(3)))), "l",
      3));
  const auto scores_with = [&](std::optional<int> patience) {
    const Recipe recipe{.batch = 30,
                        .schedule = {.curve = Schedule::Curve::constant, .peak = 0.2},
                        .averaging_patience = patience};
    std::vector<float> scores = validation_scores(train(
        net.graph, TrainingData{Subset::whole(set), Subset::whole(validation)}, {recipe, {.steps = {20}}}));
    scores.resize(15);
    return scores;
  };
  const std::vector<float> plain = scores_with({});
  REQUIRE((std::ranges::is_sorted(plain) && plain.front() < plain[5]));
  CHECK(scores_with(1) == plain);
}

TEST_CASE("Muon holds a convolution's length only where a batch norm follows") {
  const ImageSet set = patterns(16, 4, 1);
  GraphBuilder net;
  const int x = net.relu(net.normalised(
      net.convolution(net.normalised(net.input(set.shape), "stem", 4), "first", 4), "second", 4));
  const int sum = net.add(net.convolution(x, "bare", 4), net.convolution(x, "zero", 4));
  net.graph.add_output(net.linear(net.global_average(sum), "l", 3));
  const Recipe recipe{.batch = 16,
                      .optimiser = {.weight_decay = 0.1F, .muon_rate_multiple = 0.09F},
                      .schedule = {.peak = 0.5}};
  const std::unique_ptr<Learner> learner = Learner::make(TrainingData{Subset::whole(set), Subset::whole(set)},
                                                         recipe, {Mode::training}, Random(1));
  const NamedTensors weights = learner->parameters().values_for(net.graph);
  weights.at("zero.weight").assign(Tensor::zeros({}));
  const NamedTensors start = clone(weights);
  for (int step = 0; step < 3; ++step) learner->step(net.graph, {0.2, 1});

  for (const char* held : {"first.weight", "second.weight"})
    CHECK(length(weights.at(held)) == doctest::Approx(length(start.at(held))));
  CHECK(length(weights.at("bare.weight")) < 0.9 * length(start.at("bare.weight")));  // by its decay
  CHECK(length(weights.at("zero.weight")) > 1e-3);
}

TEST_CASE("the split of a batch does not depend on the threads, which give way instead") {
  const Graph graph = resnet_8({});
  constexpr std::int64_t maps = 1'000'000'000;
  const std::int64_t minimum = training_bytes(graph, 4, maps, 1),
                     maximum = training_bytes(graph, 128, maps, 16);
  for (std::int64_t available = minimum; available < maximum; available += maximum / 40) {
    CAPTURE(available);
    set_threads(1);
    const int samples = samples_that_fit(graph, 128, maps, available);
    set_threads(16);
    CHECK(samples_that_fit(graph, 128, maps, available) == samples);
    CHECK(training_bytes(graph, samples, maps, threads_that_fit(graph, samples, maps, available)) <=
          available);
  }
  CHECK(threads_that_fit(graph, 128, maps, maximum) == 16);
  set_threads(0);
}

}  // namespace snug::test
