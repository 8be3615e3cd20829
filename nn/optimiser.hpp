#pragma once

#include <optional>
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
  float momentum = 0.9F;                   // SGD's, and Adam's beta 1
  float beta2 = 0.999F;                    // Adam's
  float weight_decay = 0;                  // L2, added to the gradient; under AdamW, taken from the weights
  std::optional<float> max_gradient_norm;  // gradient clipping, of the norm over all parameters
  bool no_decay_on_vectors = false;        // spares biases and batch norm's gains
  /// With this, Muon (muon.hpp) updates the dense and pointwise convolutions that a batch norm follows, in
  /// place of `method`. Its learning rate is this multiple of the step's.
  std::optional<float> muon_rate_multiple;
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
