#pragma once

#include <unordered_map>

#include <snug/nn/parameters.hpp>

namespace snug {

enum class Method {
  momentum,  // SGD with momentum
  nesterov,  // SGD with Nesterov momentum
  adam,
  adamw,  // Adam with decoupled weight decay, which applies to matrices and not to vectors
  nadam,  // Adam with Nesterov's look ahead (Dozat 2016), at a constant momentum
};

struct OptimiserSettings {
  Method method = Method::nesterov;
  float momentum = 0.9F;           // Adam's beta 1
  float second_momentum = 0.999F;  // Adam's beta 2
  float decay = 0;                 // weight decay: L2, added to the gradient
  float clip = 0;                  // gradient clipping: the largest global norm; 0 for none
  bool spares_vectors = false;     // no weight decay on biases and batch norm's gains
  /// Muon's learning rate (muon.hpp), as a multiple of the step's; 0 for no Muon. It applies to the dense and
  /// pointwise convolutions that a batch norm follows, in place of `method`.
  float turn = 0;
};

class Optimiser {
 public:
  explicit Optimiser(const OptimiserSettings& settings) : settings_(settings) {}

  /// Updates the parameters that have a gradient, and clears it. The others, such as those of paths that were
  /// not sampled, neither decay nor coast on their momentum.
  ///
  /// Returns the gradients' norm before clipping. If that is not finite, no parameter changes.
  float step(const ParameterStore& parameters, float learning_rate);

  void keep(const State& state);

 private:
  struct Moments {
    Tensor first, second;  // SGD's velocity, or Adam's running means of the gradient and of its square
    int steps = 0;
    void keep(const State& state);
  };

  OptimiserSettings settings_;
  std::unordered_map<std::string, Moments> moments_;
};

}  // namespace snug
