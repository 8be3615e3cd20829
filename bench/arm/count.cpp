// snug_count WORKLOAD REPEATS
// Repeats one kernel's work on one thread, for counting its instructions under QEMU.
#include <algorithm>
#include <iostream>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/convolution.hpp>
#include <snug/autograd/map_operations.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/graph/simplify.hpp>
#include <snug/nn/layers.hpp>
#include <snug/nn/runtime/timing.hpp>
#include <snug/tensor/matmul.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

Variable random_variable(const Shape& shape) {
  return Variable::trainable(Tensor::uniform(shape, 1, Random(1)));
}

void repeat(const std::string& workload, int repeats) {
  set_threads(1);
  constexpr int channels = 24, side = 16;
  const Window window = Window::square(5);
  const Tensor matrix = random_variable({96, 96}).value();
  const Variable each = random_variable({channels, 1, 5, 5}),
                 mix = random_variable({channels, channels, 1, 1});
  const FeatureMap map(Variable(random_variable({4, side, side, channels}).value()));
  GraphBuilder net;
  const int x = net.input({side, side, channels});
  net.graph.add_output(
      net.convolution(workload.starts_with("inference-gemm") ? x : net.depthwise(net.relu(x), "each", window),
                      "mix", channels));
  const Graph graph = workload.ends_with("int8") ? as_int8(net.graph) : net.graph;
  Runtime runtime(graph, stand_in_weights(graph));
  const Variable states = random_variable({8, 16, 96});
  ParameterStore store(Random(1));
  const Lstm cell(store, "cell", 96, 96);

  const auto unit = [&](const FeatureMap& in) {
    return separable(activate(in, Activation::relu), each, mix, window, {Statistics::batch});
  };
  for (int i = 0; i < repeats; ++i) {
    if (workload == "training-gemm") matmul(matrix, matrix);
    if (workload == "training-separable") sum(global_average(unit(unit(map)))).backward();
    if (workload == "training-lstm") sum(cell(states, cell.zero_state(16)).hidden).backward();
    if (workload.starts_with("inference")) runtime.run();
  }
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  snug::repeat(arguments.at(1), std::stoi(arguments.at(2)));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
