#include <snug/nn/graph/compact.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/train/recovery.hpp>
#include <snug/nn/trainer.hpp>

#include "resuming.hpp"

namespace snug::test {
namespace {

Graph small_network(const ImageSet& set) {
  return build_compact({set.shape.height, 4, 2, Activation::relu, true, {{BlockKind::separable, 2, 8}}},
                       {set.shape, 3});
}

std::string all_of(const TrainingResult& result) {
  std::string text =
      model_to_bytes(result.model) + std::to_string(result.validation) + std::to_string(result.setbacks);
  for (const TrainingRound& round : result.rounds)
    text += std::to_string(round.loss) + std::to_string(round.validation.value_or(0));
  return text;
}

/// Each step multiplies the weights by 1 - 7 * rate, so they overflow at a rate of 1 and settle at a quarter
/// of it.
struct Unstable {
  Corpus corpus = counting_corpus();
  Graph graph = lstm_model(8, static_cast<int>(corpus.vocabulary.size()));
  std::vector<std::string> news;

  TrainingResult train_at(double rate, Checkpoints* checkpoints = nullptr) {
    const Recipe recipe{.batch = 4,
                        .optimiser = {.method = Method::momentum,
                                      .momentum = 0,
                                      .weight_decay = 7,
                                      .max_gradient_norm = 0.25F},
                        .schedule = {.curve = Schedule::Curve::constant, .peak = rate}};
    return train(graph, std::cref(corpus), {recipe, {.steps = {100}}, 0, 0, checkpoints},
                 {.on_setback = [&](const std::string& line) { news.push_back(line); }});
  }
};

}  // namespace

TEST_CASE("training on pictures goes on from any checkpoint to the same bytes" * doctest::skip(emulated())) {
  const ImageSet set = patterns(200, 8, 1);
  Recipe recipe = mobilenet_recipe();  // with two moments, and the best epoch kept
  recipe.batch = 16;
  check_resuming(7, [&](Checkpoints* checkpoints) {
    return all_of(
        train(small_network(set), hold_out_validation(set), {recipe, {.steps = {70}}, 3, 0, checkpoints}));
  });
}

TEST_CASE("and on text, with its carried state and averaged weights") {
  const Corpus corpus = counting_corpus();
  Recipe recipe = darts_text_recipe();
  recipe.batch = 2;
  recipe.schedule.peak = 1;
  check_resuming(emulated() ? 13 : 5, [&](Checkpoints* checkpoints) {
    return all_of(train(lstm_model(4, static_cast<int>(corpus.vocabulary.size())), std::cref(corpus),
                        {recipe, {.steps = {44}}, 0, 0, checkpoints}));
  });
}

TEST_CASE("a loss that is not finite takes training back, to a lower rate" * doctest::skip(emulated())) {
  Unstable unstable;
  const TrainingResult result = unstable.train_at(1);
  CHECK((result.setbacks == 1 && unstable.news.size() == 1 && result.validation < 20));
  CHECK(result.rounds.back().rate == 0.25F);
  CHECK_HAS(unstable.news.at(0), "going back to the weights of step");
  check_resuming(9, [&](Checkpoints* checkpoints) { return all_of(unstable.train_at(1, checkpoints)); });

  CHECK_HAS(error_of<std::runtime_error>([&] { unstable.train_at(1e12); }),
            "although the rate was lowered 5 times");
}

TEST_CASE("a damaged or newer checkpoint is refused") {
  Stopwatch clock;
  std::string bytes;
  Checkpoints checkpoints(
      clock, [] { return true; }, [&](const TensorFile& file) { bytes = to_safetensors(file); });
  Tensor values({2}, {1, 2});
  float odd = INFINITY;
  const auto keep = [&](const State& state) {
    state("values", values);
    state("odd", odd);
  };
  Checkpoints::Loop(&checkpoints, "loop", keep).offer();

  values = {};
  odd = 0;
  checkpoints.restore(bytes);
  const Checkpoints::Loop again(&checkpoints, "loop", keep);
  CHECK((to_vector(values) == std::vector<float>{1, 2} && std::isinf(odd)));

  TensorFile newer = from_safetensors(bytes);
  newer.metadata["version"] = "2";
  CHECK_HAS(error_of([&] { checkpoints.restore(to_safetensors(newer)); }),
            "snug-checkpoint version 2 is unknown");
  bytes.back() ^= 1;
  CHECK_HAS(error_of([&] { checkpoints.restore(bytes); }), "checksum");
}

}  // namespace snug::test
