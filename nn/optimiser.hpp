#pragma once

#include <unordered_map>

#include <snug/nn/parameters.hpp>

namespace snug {

enum class Method {
  momentum,
  nesterov,
  adam,
  adamw,  // its decay shrinks the matrices directly, by rate * decay, and spares vectors
  nadam,  // Adam with Nesterov's look ahead (Dozat 2016), at a constant momentum
};

struct OptimiserSettings {
  Method method = Method::nesterov;
  float momentum = 0.9F;           // Adam's beta 1
  float second_momentum = 0.999F;  // Adam's beta 2
  float decay = 0;                 // L2, added to the gradient
  float clip = 0;                  // the largest norm of all gradients together; 0 for no limit
  bool spares_vectors = false;     // from the decay: biases and batch norm's gains
  /// If not 0, the weights of dense and pointwise convolutions follow Muon (muon.hpp) instead, and turn by
  /// this times the rate at each step. That keeps their length, so it spares those that no batch norm
  /// follows.
  float turn = 0;
};

class Optimiser {
 public:
  explicit Optimiser(const OptimiserSettings& settings) : settings_(settings) {}

  /// Updates the parameters that have a gradient, and clears it. The others, such as those of paths that were
  /// not sampled, neither decay nor coast on their momentum.
  ///
  /// Returns the gradients' norm before clipping. If that is not finite, no parameter changes.
  float step(const ParameterStore& parameters, float rate);

  void keep(const State& state);

 private:
  struct Memory {
    Tensor first, second;
    int steps = 0;
    void keep(const State& state);
  };

  OptimiserSettings settings_;
  std::unordered_map<std::string, Memory> memory_;
};

}  // namespace snug
