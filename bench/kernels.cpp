// Each kernel through its public operation. SNUG_ISA picks the instruction set.
#include <benchmark/benchmark.h>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/convolution.hpp>
#include <snug/autograd/map_operations.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/layers.hpp>
#include <snug/nn/optimiser.hpp>
#include <snug/nn/runtime/timing.hpp>
#include <snug/tensor/matmul.hpp>

namespace snug {
namespace {

using benchmark::State;

int argument(const State& state, int index) { return static_cast<int>(state.range(index)); }
Variable random_variable(const Shape& shape) {
  return Variable::trainable(Tensor::uniform(shape, 0.1F, Random(1)));
}

void count_flops(State& state, double macs) {
  state.counters["FLOP/s"] = benchmark::Counter(2 * macs, benchmark::Counter::kIsIterationInvariantRate);
}

/// A layer that keeps its input's shape, so that several can run in a row as they do in a network.
struct MapLayer {
  explicit MapLayer(const State& state)
      : batch(argument(state, 0)),
        channels(argument(state, 1)),
        side(argument(state, 2)),
        size(argument(state, 3)) {}

  int batch, channels, side, size;
  Window window = Window::square(size);
  Variable dense = random_variable({channels, channels, size, size});
  Variable per_channel = random_variable({channels, 1, size, size}),
           mix = random_variable({channels, channels, 1, 1});
  Epilogue norm{Statistics::batch, random_variable({channels}), random_variable({channels})};
};

/// Times eight layers, forward and, if the last argument is 1, backward.
template <class Operation>
void chain(State& state, double macs_per_value, const Operation& operation) {
  constexpr int layers = 8;
  const MapLayer layer(state);
  const FeatureMap input(
      Variable(Tensor::uniform({layer.batch, layer.side, layer.side, layer.channels}, 1, Random(2))));
  const bool backward = argument(state, 4) == 1;
  for ([[maybe_unused]] auto iteration : state) {
    FeatureMap x = batch_norm(input, layer.norm);
    for (int i = 0; i < layers; ++i) x = operation(layer, x);
    const Variable loss = sum(global_average(std::exchange(x, {})));
    if (backward) loss.backward();
  }
  if (macs_per_value > 0)
    count_flops(state, macs_per_value * layers * layer.batch * static_cast<double>(input.shape().count()) *
                           (backward ? 3 : 1));
}

FeatureMap rectified(const FeatureMap& x) { return activate(x, Activation::relu); }
int taps(const State& state) { return argument(state, 3) * argument(state, 3); }

void separable_units(State& state) {
  chain(state, taps(state) + argument(state, 1), [](const MapLayer& l, const FeatureMap& x) {
    return separable(rectified(x), l.per_channel, l.mix, l.window, l.norm);
  });
}

void depthwise_convolutions(State& state) {
  chain(state, taps(state), [](const MapLayer& l, const FeatureMap& x) {
    return depthwise(rectified(x), l.per_channel, l.window, l.norm);
  });
}

void dense_convolutions(State& state) {
  chain(state, taps(state) * argument(state, 1), [](const MapLayer& l, const FeatureMap& x) {
    return convolve(rectified(x), l.dense, l.window, l.norm);
  });
}

void max_pools(State& state) {
  chain(state, 0, [](const MapLayer& l, const FeatureMap& x) { return max_pool(x, l.window); });
}

void average_pools(State& state) {
  chain(state, 0, [](const MapLayer& l, const FeatureMap& x) { return average_pool(x, l.window); });
}

void batch_norms(State& state) {
  chain(state, 0, [](const MapLayer& l, const FeatureMap& x) { return batch_norm(x, l.norm); });
}

void residual_sums(State& state) {
  chain(state, 0, [](const MapLayer&, const FeatureMap& x) { return x + rectified(x); });
}

template <int... Sizes>
void map_shapes(benchmark::internal::Benchmark* b) {
  b->ArgNames({"batch", "channels", "side", "size", "backward"})
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime();
  for (const auto [batch, channels, side] :
       {std::array{128, 6, 32}, {128, 24, 8}, {32, 36, 32}, {32, 144, 8}, {50, 53, 14}, {32, 353, 2}}) {
    b->ArgsProduct({{batch}, {channels}, {side}, {Sizes...}, {0, 1}});
  }
}

void activations(State& state) {
  const Variable x = random_variable({128, 1000});
  for ([[maybe_unused]] auto iteration : state)
    sum(activate(x, static_cast<Activation>(argument(state, 0)))).backward();
}

void softmax_cross_entropy(State& state) {
  const Variable logits = random_variable({128, argument(state, 0)});
  const std::vector<int> labels(128, 1);
  for ([[maybe_unused]] auto iteration : state) cross_entropy(logits, labels, 0.1F).backward();
}

void lstm_sequence(State& state) {
  const int batch = argument(state, 0), units = argument(state, 1), steps = 40;
  ParameterStore store(Random(1));
  const Lstm layer(store, "lstm", units, units);
  const Variable x = random_variable({steps, batch, units});
  for ([[maybe_unused]] auto iteration : state) sum(layer(x, layer.zero_state(batch)).last.hidden).backward();
  count_flops(state, 3.0 * steps * batch * 8 * units * units);
}

/// One input through four separable layers, a dense one and both pools.
void inference(State& state) {
  const int channels = argument(state, 0), side = argument(state, 1);
  GraphBuilder net;
  int x = net.convolution(net.input({side, side, channels}), "dense", channels, Window::square(3));
  for (const char* name : {"a", "b", "c", "d"})
    x = net.convolution(net.depthwise(net.relu(x), "each", Window::square(5)), name, channels);
  net.graph.add_output(net.global_average(
      net.add(net.max_pool(x, Window::square(3)), net.average_pool(x, Window::square(3)))));
  Runtime runtime(net.graph, stand_in_weights(net.graph));
  for ([[maybe_unused]] auto iteration : state) {
    std::ranges::fill(runtime.input(), 1.0F);
    runtime.run();
  }
  count_flops(state, static_cast<double>(count(net.graph).macs));
}

void square_product(State& state) {
  const int n = argument(state, 0);
  const Tensor a = random_variable({n, n}).value();
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(matmul(a, a));
  count_flops(state, 1.0 * n * n * n);
}

void optimiser_update(State& state) {
  ParameterStore store(Random(1));
  const Variable weights = store.get("weights", {1000, 1000}, 1), gradient = random_variable({1000, 1000});
  Optimiser optimiser({.method = static_cast<Method>(argument(state, 0))});
  for ([[maybe_unused]] auto iteration : state) {
    weights.sink().add(gradient.value());
    optimiser.step(store, 1e-6F);
  }
}

BENCHMARK(separable_units)->Apply(map_shapes<3, 5>);
BENCHMARK(depthwise_convolutions)->Apply(map_shapes<3, 5>);
BENCHMARK(dense_convolutions)->Apply(map_shapes<1, 3>);
BENCHMARK(max_pools)->Apply(map_shapes<3>);
BENCHMARK(average_pools)->Apply(map_shapes<3>);
BENCHMARK(batch_norms)->Apply(map_shapes<1>);
BENCHMARK(residual_sums)->Apply(map_shapes<1>);
BENCHMARK(activations)->ArgName("kind")->DenseRange(1, 4);
BENCHMARK(softmax_cross_entropy)->ArgName("classes")->Arg(10)->Arg(10000);
BENCHMARK(lstm_sequence)->ArgNames({"batch", "units"})->Args({1, 64})->Args({32, 256})->UseRealTime();
BENCHMARK(inference)->ArgNames({"channels", "side"})->Args({16, 32})->Args({53, 14})->Args({144, 8});
BENCHMARK(square_product)->Arg(64)->Arg(150)->Arg(1000)->UseRealTime();
BENCHMARK(optimiser_update)->ArgName("method")->DenseRange(0, 2)->UseRealTime();

}  // namespace
}  // namespace snug
