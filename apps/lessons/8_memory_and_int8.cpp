// A memory plan, and int8: docs/lessons/8-memory-and-int8.md
#include <cstdio>

#include <snug/apps/lessons/lesson.hpp>
#include <snug/apps/lessons/patterns.hpp>
#include <snug/nn/graph/compact.hpp>
#include <snug/nn/quantise.hpp>
#include <snug/nn/runtime/runtime.hpp>
#include <snug/nn/trainer.hpp>

using namespace snug;

/// A line for each block: where it lies, and in which steps it is alive. Returns the bytes that they would
/// take apart.
Index draw(const Plan& plan) {
  Index apart = 0;
  std::printf("%8s %8s  steps\n", "offset", "bytes");
  for (const Block& block : plan.blocks) {
    if (block.size == 0) continue;
    std::string life(plan.steps.size(), '.');
    std::fill(life.begin() + block.first, life.begin() + block.last + 1, '#');
    std::printf("%8td %8td  %s\n", 4 * block.offset, 4 * block.size, life.c_str());
    apart += 4 * block.size;
  }
  return apart;
}

int main() {
  const ImageSet pictures = patterns(600, 16, 1);
  const TrainingData data = hold_out_validation(pictures);
  const Graph graph = build_compact({16, 16, 1, Activation::relu, true, {{BlockKind::separable, 3, 32}}},
                                    {pictures.shape, 3});
  const Model model =
      train(graph, data, {short_recipe(pictures.shape, pictures.size()), {.steps = {100}}}).model;

  const Runtime runtime(model.graph, model.weights);
  const Index apart = draw(runtime.plan()), arena = 4 * runtime.plan().arena_words;
  std::cout << "Apart they take " << apart << " bytes, and in the arena " << arena << '\n';
  claim(arena < apart, "Blocks that are never alive together share their memory.");

  const Model small = quantise(model, data.train);
  const Quantisation& input = small.graph[0].quantisation;
  const int byte = input.nearest(0.7);
  std::cout << "At the input, 0.7 becomes the byte " << byte << ", which stands for " << input.scale << " * ("
            << byte << " - " << input.zero << ") = " << input.real(byte) << '\n';
  claim(std::abs(input.real(byte) - 0.7F) <= input.scale / 2, "Rounding costs at most half a step.");

  const Runtime in_bytes(small.graph, small.weights);
  const float before = evaluate(model, data.validation), after = evaluate(small, data.validation);
  std::cout << "float32: " << runtime.plan().ram_bytes() << " bytes of RAM, accuracy " << before
            << "\nint8:    " << in_bytes.plan().ram_bytes() << " bytes of RAM, accuracy " << after << '\n';
  claim(in_bytes.plan().ram_bytes() < runtime.plan().ram_bytes() && after > 0.95F,
        "int8 is smaller, and still right.");
}
