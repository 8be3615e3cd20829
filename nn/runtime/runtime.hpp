#pragma once

#include <memory>

#include <snug/nn/graph/safetensors.hpp>
#include <snug/nn/runtime/plan.hpp>

namespace snug {

/// A graph compiled for one input at a time. All its memory is taken here: `run` allocates nothing.
class Runtime {
 public:
  Runtime(const Graph& network, const NamedTensors& weights, int threads = 1);

  /// To fill before each run, which overwrites it: [height][width][channel], normalised, or a word's number,
  /// which must be in the vocabulary.
  std::span<float> input() const { return input_; }
  /// Returns the graph's first output, valid until `input` is written again.
  std::span<const float> run();
  /// A recurrent graph's states pass from each run to the next. They start as zeros.
  void clear_states();

  const Plan& plan() const { return plan_; }

 private:
  struct Free {
    void operator()(float* memory) const;
  };
  using Memory = std::unique_ptr<float[], Free>;

  static Memory zeros(Index floats);
  void run_share(std::size_t step, int thread) const;

  const kernels::Table* kernels_;
  Plan plan_;
  Memory arena_, weights_;
  std::vector<kernels::Step> steps_;
  std::span<float> input_, output_;
};

}  // namespace snug
