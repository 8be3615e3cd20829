#include <snug/nn/export/export.hpp>
#include <snug/nn/language/int8_weights.hpp>
#include <snug/nn/models/signal_network.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/nn/runtime/timing.hpp>
#include <snug/nn/signal/signal_learner.hpp>

#include "c_program.hpp"
#include "recordings.hpp"

namespace snug::test {
namespace {

/// Pushes floats from standard input, and writes the logits of each answer.
constexpr const char* streaming_driver = R"(
#include <stdio.h>
#include "model.h"
int main(void) {
  float values[MODEL_SAMPLE_CHANNELS];
  model_sample samples[MODEL_SAMPLE_CHANNELS];
  if (!model_self_test()) return 1;
  while (fread(values, sizeof values, 1, stdin) == 1) {
    for (int c = 0; c < MODEL_SAMPLE_CHANNELS; ++c) samples[c] = (model_sample)(values[c] * (MODEL_SOUND ? 32768 : 1));
    if (!model_push(samples, 1)) continue;
    model_classify_window();
    for (int i = 0; i < MODEL_LABELS; ++i) {
      const float logit = model_logit(i);
      fwrite(&logit, sizeof logit, 1, stdout);
    }
  }
  return 0;
})";

Model made_up_signal_model(const SignalNetwork& design) {
  const Graph graph = build_signal_network(design, 3);
  return {graph, stand_in_weights(graph), signal_normalisation(graph.task().input), {"a", "b", "c"}};
}

void check_streaming_c(const Model& model) {
  std::vector<float> samples = glide(200, 3000, 0.6, 8000, Random(3)), expected;
  for (float& sample : samples) sample = std::round(sample * 32768) / 32768;
  const Model loaded = model_from_bytes(model_to_bytes(model));
  REQUIRE(loaded.graph == model.graph);
  Classifier classify(loaded);
  WindowStream stream(loaded.graph[0].framing.front_end.value(), [&](const Features& window, std::int64_t) {
    classify(window);
    expected.insert(expected.end(), classify.logits().begin(), classify.logits().end());
  });
  stream.push(samples);

  const CSource c = to_c(model);
  const Finished run =
      run_c_program({{"model.h", c.header}, {"model.c", c.source}, {"main.c", streaming_driver}},
                    {reinterpret_cast<const char*>(samples.data()), 4 * samples.size()});
  REQUIRE_MESSAGE(run.status == 0, run.errors);
  REQUIRE((expected.size() >= 9 && run.output.size() == 4 * expected.size()));
  const Tensor logits = Tensor::uninitialised({static_cast<int>(expected.size())});
  run.output.copy(reinterpret_cast<char*>(logits.data()), run.output.size());
  CHECK(relative_error(logits, Tensor(logits.shape(), expected), 1) < 2e-3);
}

}  // namespace

TEST_CASE("the generated C answers a stream as the runtime does" * doctest::skip(emulated())) {
  const FrontEnd sound{.rate = 8000, .frames = 10, .hop = 100, .frame_length = 128, .bands = 14};
  const std::vector<Sensor> sensors{{"x", 0.1F, 0.2F}, {"\"y\"", 0, 0.5F}};
  const FrontEnd readings{.frames = 48, .hop = 5, .frame_length = 5, .sensors = sensors};
  const FrontEnd vibration{
      .rate = 1000, .frames = 4, .hop = 64, .frame_length = 64, .bands = 6, .sensors = sensors};
  const HighwayCell cell{{{}, {Activation::relu, 0}}, {1}};
  check_streaming_c(made_up_signal_model({.front_end = sound, .family = SignalFamily::conv2d, .stages = 1}));
  check_streaming_c(made_up_signal_model({.front_end = vibration, .family = SignalFamily::lstm}));
  check_streaming_c(with_int8_weights(
      made_up_signal_model({.front_end = readings, .family = SignalFamily::highway, .cell = cell})));
}

TEST_CASE("a model whose network does not suit its front end is refused") {
  const FrontEnd sound{.rate = 8000, .frames = 10, .hop = 100, .frame_length = 128, .bands = 14};
  Model model = made_up_signal_model({.front_end = sound});
  Framing other = model.graph[0].framing;
  other.front_end->frames = 11;
  model.graph = model.graph.with_framing(other);
  CHECK_HAS(error_of([&] { validate(model); }), "its front end gives 11x14x1");
  other.front_end->frame_length = 100;
  CHECK_HAS(error_of([&] { other.front_end->validate(); }), "a power of two");
}

}  // namespace snug::test
