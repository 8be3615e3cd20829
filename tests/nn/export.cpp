// The generated C, built by the host's compiler. tests/oracle/check_exports.py runs the other formats in
// their interpreters.
#include <snug/nas/devices/subprocess.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/nn/runtime/novelty.hpp>

#include "module_networks.hpp"
#include "random_models.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

/// Its labels with a zero after each, then for a picture on standard input its logits and any `model_known`,
/// all as raw bytes. A language model ends with status 3 if it offers <unk>.
constexpr const char* driver = R"(
#include <stdio.h>
#include "model.h"
int main(void) {
  if (!model_self_test()) return 1;
  for (int i = 0; i < MODEL_LABELS; ++i) printf("%s%c", model_labels[i], 0);
#if !MODEL_TEXT
  if (fread(model_pixels(), 1, MODEL_PIXEL_BYTES, stdin) != MODEL_PIXEL_BYTES) return 2;
  model_classify(model_pixels());
  for (int i = 0; i < MODEL_LABELS; ++i) {
    const float logit = model_logit(i);
    fwrite(&logit, sizeof logit, 1, stdout);
  }
#if MODEL_NOVELTY_TEST
  putchar(model_known());
#endif
#else
  if (model_restart() == MODEL_UNKNOWN_WORD) return 3;
#endif
  return 0;
})";

Finished build_and_run(const CSource& c, const std::string& input) {
  const TemporaryFolder folder;
  write_file(folder / "model.h", c.header);
  write_file(folder / "model.c", c.source);
  write_file(folder / "main.c", driver);
  return run_shell("cd '" + folder.path() +
                       "' && cc -std=c99 -pedantic -Wall -Wextra -Werror -fsanitize=address,undefined "
                       "-fno-sanitize-recover=all model.c main.c -o run && ASAN_OPTIONS=detect_leaks=0 ./run",
                   input, 120);
}

void check_c(const Model& model) {
  const Task task = model.graph.task();
  const std::vector<std::uint8_t> pixels = noise_pictures(task.input, 1, Random(5)).pixels;
  const Finished run = build_and_run(to_c(model), {pixels.begin(), pixels.end()});
  REQUIRE_MESSAGE(run.status == 0, run.errors);
  std::string labels;
  for (const std::string& label : model.labels) (labels += label) += '\0';
  REQUIRE(run.output.starts_with(labels));
  if (task.text) return;
  Classifier classify(model);
  classify(pixels);
  const Tensor logits = Tensor::uninitialised({task.classes});
  run.output.copy(reinterpret_cast<char*>(logits.data()), logits.values().size_bytes(), labels.size());
  CHECK(relative_error(logits, Tensor({task.classes}, {classify.logits().begin(), classify.logits().end()}),
                       1) <= (model.graph.is_int8() ? 0 : 1e-4));
  if (const std::optional<bool> known = classify.known()) CHECK(run.output.back() == *known);
}

}  // namespace

TEST_CASE("generated C gives the runtime's logits: to the bit in int8" * doctest::skip(emulated())) {
  for (const int number : {3, 4, 6, 7, 8, 10, 11, 12, 16, 18}) {
    CAPTURE(number);
    const Model model = numbered_model(number);
    check_c(model);
    if (!model.graph.task().text) check_c(quantised_on_noise(model));
  }
}

TEST_CASE("generated C finds the runtime's novelty" * doctest::skip(emulated())) {
  const Model in_float = with_made_up_novelty_test(numbered_model(6));
  for (Model model : {in_float, quantised_on_noise(in_float)}) {
    Classifier classify(model);
    classify(noise_pictures(model.graph.task().input, 1, Random(5)).pixels);
    NoveltyTest test = model.novelty_test.value_or(NoveltyTest{});
    REQUIRE(test.rows() > 0);
    test.min_contrast = 0;
    // With the limit on either side of the picture's novelty.
    for (const float margin : {-0.01F, 0.01F}) {
      test.max_novelty = novelty(test, classify.features()) + margin;
      model.novelty_test = test;
      check_c(model);
    }
  }
}

TEST_CASE("generated C runs a model that was written with modules" * doctest::skip(emulated())) {
  Wired net = every_layer(1, 3, false);
  const Model model = nn::to_model(net, patterns(3, 12, 1), {{120}, {60}});
  check_c(model);
  check_c(quantised_on_noise(model));
}

TEST_CASE("labels stay text in C, and a changed weight fails the self-test" * doctest::skip(emulated())) {
  Model model = with_stand_ins(mobilenet(MobileNet::ultra_thin, 0.05, {{8, 8, 3}, 7}), Random(1));
  model.labels = {"say \"hi\"", "back\\", "*/ #error", "what?\?/", "猫7", "line\nbreak %s", ""};
  check_c(model);
  CSource c = to_c(model);
  c.source.insert(c.source.find('e', c.source.find("= {", c.source.find("channels_10[]"))), "e2f + 9");
  CHECK(build_and_run(c, "").ending() == "ended with status 1");
}

TEST_CASE("generated C multiplies whole maps" * doctest::skip(emulated())) {
  GraphBuilder net;
  const int x = net.input({3, 5, 3}),
            gate = net.activation(net.convolution(x, "gate", 6), Activation::sigmoid);
  const int gated = net.multiply(net.relu(net.convolution(x, "value", 6)), gate);
  net.graph.add_output(net.concatenate({gated, net.convolution(x, "beside", 2)}));
  const Model model = with_stand_ins(net.graph, Random(1));
  check_c(model);
  check_c(quantised_on_noise(model));
}

TEST_CASE("generated C never offers <unk>, even as the likeliest word" * doctest::skip(emulated())) {
  for (const int unknown : {0, 3}) {
    Model model = with_stand_ins(lstm_model(4, 6), Random(1));
    std::swap(model.labels[0], model.labels[unknown]);
    model.weights.at(model.graph[model.graph.outputs()[0]].name + ".bias").data()[unknown] = 50;
    check_c(model);
  }
}

TEST_CASE("what a format cannot hold is refused by name") {
  CHECK_HAS(error_of([] { to_tflite(with_stand_ins(lstm_model(2, 5), Random(1))); }),
            "tflite cannot hold a recurrent model");
  CHECK_HAS(error_of([] { to_onnx(quantised_on_noise(numbered_model(4))); }),
            "onnx cannot hold an int8 model");
}

}  // namespace snug::test
