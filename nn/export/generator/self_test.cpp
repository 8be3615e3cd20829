// What `model_self_test` compares with.
#include <algorithm>
#include <cmath>

#include <snug/nn/export/generator/parts.hpp>
#include <snug/nn/export/generator/text.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/nn/runtime/word_predictor.hpp>

namespace snug {
namespace {

using namespace c_text;

}  // namespace

// In int8 they must come out the same to the bit.
std::string c_expected_logits(const Model& model) {
  const Task task = model.graph.task();
  std::uint32_t state = 1;
  std::vector<float> logits;
  if (task.text) {
    WordPredictor predictor(model);
    for (int i = 0; i < 3; ++i) predictor.read(static_cast<int>(next_test_number(state) % task.classes));
    logits.assign(predictor.logits().begin(), predictor.logits().end());
  } else {
    std::vector<std::uint8_t> pixels(task.input.count() * task.input.runs_per_answer());
    for (std::uint8_t& pixel : pixels) pixel = static_cast<std::uint8_t>(next_test_number(state) >> 16);
    Classifier classify(model);
    classify(pixels);
    logits.assign(classify.logits().begin(), classify.logits().end());
  }
  float largest = 1;
  for (const float logit : logits) largest = std::max(largest, std::abs(logit));
  const float step = model.graph[model.graph.outputs()[0]].quantisation.scale;
  logits.resize(std::min<std::size_t>(logits.size(), 16));
  const float share = model.graph.is_quantised() ? 1e-3F : 1e-4F;  // an input may round the other way
  return fmt::format("#define TOLERANCE {}\n", literal(model.graph.is_int8() ? step / 4 : share * largest)) +
         definition("static const float expected[]", logits);
}

std::string c_test_frames(const InputShape& input) {
  // The colours are such as RGB565 holds exactly. Each fills a pair of pixels, which in YUYV share U and V.
  constexpr int width = 4, height = 2;
  constexpr std::uint8_t colours[4][3] = {{206, 40, 49}, {33, 182, 82}, {58, 69, 222}, {230, 198, 25}};
  Picture scene{{height, width, 3}};
  for (int pixel = 0; pixel < width * height; ++pixel)
    scene.pixels.insert(scene.pixels.end(), colours[pixel / 2], colours[pixel / 2] + 3);

  std::vector<int> frames, scaled;
  for (std::size_t index = 0; index < frame_format_names.size(); ++index) {
    const auto format = static_cast<FrameFormat>(index);
    for (const unsigned char byte : frame_of(scene, {width, height, format})) frames.push_back(byte);
    const Picture fitted =
        fit_picture(format == FrameFormat::grey ? fit_picture(scene, {height, width, 1}) : scene, input);
    for (int quarter = 1; quarter < 4; ++quarter) {
      const Index pixel = Index{input.height / 2} * input.width + quarter * input.width / 4;
      for (int c = 0; c < input.channels; ++c) scaled.push_back(fitted.pixels[pixel * input.channels + c]);
    }
  }
  return fmt::format("#define TEST_FRAME_COLUMNS {}\n#define TEST_FRAME_ROWS {}\n", width, height) +
         definition("static const uint8_t test_frames[]", frames) +
         definition("static const uint8_t scaled_test_frames[]", scaled);
}

}  // namespace snug
