#include <algorithm>
#include <limits>

#include <snug/nn/graph/recurrent.hpp>
#include <snug/nn/runtime/packing.hpp>
#include <snug/nn/runtime/runtime.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr std::align_val_t cache_line{64};

}  // namespace

void Runtime::Free::operator()(float* memory) const { operator delete[](memory, cache_line); }

// Exactly as many bytes as planned, and from the heap, so that AddressSanitizer sees any step beyond them.
Runtime::Memory Runtime::zeros(Index floats) { return Memory(new (cache_line) float[floats]()); }

Runtime::Runtime(const Graph& network, const NamedTensors& weights, int threads)
    : kernels_(&isa()),
      plan_(make_plan(network, kernels_->tiling, threads)),
      arena_(zeros(plan_.arena_floats)),
      weights_(zeros(plan_.weight_floats)) {
  const Graph graph = expand_cells(network);
  const auto pixels = [&](const View& view) {
    return kernels::Pixels{arena_.get() + plan_.blocks[view.block].offset + view.first_channel, view.pitch,
                           view.rectified ? 0 : -std::numeric_limits<float>::infinity()};
  };
  const int lanes = kernels_->lanes;
  float* packed = weights_.get();
  for (const PlannedStep& step : plan_.steps) {
    float *depthwise = packed, *matrix = depthwise + step.depthwise_floats(lanes);
    packed = matrix + step.weight_floats(lanes);
    if (step.has_depthwise()) pack_depthwise(graph, weights, step, lanes, depthwise);
    if (step.has_weights()) pack_weights(graph, weights, step, lanes, matrix);
    steps_.push_back({step.kind, step.geometry, step.staged, step.inputs, step.outputs, pixels(step.input),
                      step.residual ? pixels(*step.residual) : kernels::Pixels{}, pixels(step.output),
                      step.activation, depthwise, matrix, step.strips.data(), step.factor});
  }
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (const int table = plan_.steps[i].table; table >= 0) {
      steps_[i].weights = steps_[table].weights;
      steps_[i].strips = steps_[table].strips;
    }
  }
  input_ = {pixels(plan_.input).data, static_cast<std::size_t>(graph[0].shape.count())};
  output_ = {pixels(plan_.output).data, static_cast<std::size_t>(graph[graph.outputs()[0]].shape.count())};
}

void Runtime::run_share(std::size_t step, int thread) const {
  const PlannedStep& planned = plan_.steps[step];
  const Block& block = plan_.blocks[planned.scratch];
  float* scratch = arena_.get() + block.offset + block.size / planned.threads * thread;
  const int bands = planned.bands, rows = planned.geometry.rows.out;
  for (int band = bands * thread / planned.threads; band < bands * (thread + 1) / planned.threads; ++band) {
    kernels_->infer(steps_[step], {rows * band / bands, rows * (band + 1) / bands}, scratch);
  }
}

std::span<const float> Runtime::run() {
  const FlushDenormals flush;
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    if (plan_.steps[step].threads == 1) {
      run_share(step, 0);
    } else {
      parallel_for(plan_.steps[step].threads, [this, step](int thread) { run_share(step, thread); });
    }
  }
  return output_;
}

void Runtime::clear_states() {
  for (const View& state : plan_.states)
    std::fill_n(arena_.get() + plan_.blocks[state.block].offset, plan_.blocks[state.block].size, 0.0F);
}

}  // namespace snug
