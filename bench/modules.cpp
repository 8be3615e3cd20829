// snug_modules [BATCH] [THREADS]
// Times a training step of lesson 10's network, written with modules and as a Graph. The two take turns.
#include <algorithm>
#include <cstdio>

#include <snug/nn/modules.hpp>
#include <snug/tensor/stopwatch.hpp>
#include <snug/tensor/threads.hpp>

#include "module_networks.hpp"

namespace snug {
namespace {

constexpr int steps = 300;  // of each

void compare(int batch) {
  const Variable images(Tensor::uniform({batch, 28, 28, 1}, 1, Random(1)));
  std::vector<int> labels(batch);
  for (int i = 0; i < batch; ++i) labels[i] = i % 10;

  nn::Sequential module = test::lesson_module();
  const Graph graph = test::lesson_graph();
  ParameterStore store(Random(1));
  const OptimiserSettings settings{.method = Method::adamw, .weight_decay = 0.05F};
  Optimiser for_module(settings), for_graph(settings);
  constexpr float learning_rate = 1e-5F;  // so low that the gradients never vanish

  std::vector<double> module_ms(steps), graph_ms(steps);
  for (int step = 0; step < steps; ++step) {
    const Stopwatch module_clock;
    cross_entropy(module(images), labels).backward();
    for_module.step(module.parameters(), learning_rate);
    module_ms[step] = 1000 * module_clock.seconds();

    const Stopwatch graph_clock;
    cross_entropy(forward(graph, store, images, {.mode = Mode::training, .random = Random(step)})[0], labels)
        .backward();
    for_graph.step(store, learning_rate);
    graph_ms[step] = 1000 * graph_clock.seconds();
  }
  std::ranges::sort(module_ms);
  std::ranges::sort(graph_ms);
  std::printf("batch %d, threads %d\n", batch, threads());
  for (const auto& [name, rank] : {std::pair("median", steps / 2), std::pair("fastest", 0)}) {
    std::printf("%s step: modules %.3f ms, graph %.3f ms, ratio %.3f\n", name, module_ms[rank],
                graph_ms[rank], module_ms[rank] / graph_ms[rank]);
  }
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  if (argc > 2) snug::set_threads(std::stoi(argv[2]));
  snug::compare(argc > 1 ? std::stoi(argv[1]) : 64);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
