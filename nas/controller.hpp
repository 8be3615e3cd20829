#pragma once

#include <optional>

#include <snug/nas/strategy.hpp>
#include <snug/nn/layers.hpp>
#include <snug/nn/optimiser.hpp>

namespace snug {

struct ControllerSettings {
  int units = 64;
  float learning_rate = 3.5e-4F;  // Adam's
  float baseline_decay = 0.95F;   // per episode
  float entropy_weight = 0;       // of the entropy summed over an architecture's decisions
  bool mean_entropy = false;      // or of its mean, which does not favour architectures with more of them
};

/// For rewards from 0 to 1 that are free of noise, and some hundreds of updates.
constexpr ControllerSettings exploring_controller{
    .units = 32, .learning_rate = 0.004F, .entropy_weight = 0.03F};

/// The controller of ENAS: an LSTM that makes one decision a step, trained by REINFORCE.
///
/// A step reads which decision is due and what the last one chose, and a linear head scores the options.
/// Those that are earlier nodes also get attention, v . tanh(K anchor + Q hidden). Logits are not clamped, so
/// the policy can become as sure as a tight budget demands.
class Controller final : public Strategy {
 public:
  Controller(const SearchSpace& space, const ControllerSettings& settings, Random random);

  Architecture sample(Random random) override;
  /// One update, along the mean of (reward - baseline) * d log p(architecture).
  void learn(std::span<const Episode> episodes) override;
  /// By maximum likelihood.
  void imitate(std::span<const Architecture> examples) override;
  std::optional<float> entropy() const override { return entropy_; }
  void keep(const State& state) override;

  struct Score {
    Variable log_probability, entropy;
  };
  /// Runs the LSTM over choices that are known already, and so over all steps at once.
  Score score(const Architecture& architecture) const;

  const ParameterStore& parameters() const { return parameters_; }

 private:
  /// Every option of every kind has a number: its row in the embedding and its column in the head.
  struct Numbering {
    explicit Numbering(const SearchSpace& space);
    std::vector<int> first_option;      // by decision
    int options = 0, fixed_inputs = 1;  // a spare row, where an empty table could not be saved
  };

  /// The decisions made so far, and the option number that each of their steps read.
  struct Path {
    std::vector<int> decisions, previous_options;
  };

  Variable inputs(const Path& path, int first_step) const;
  Variable log_probabilities(const Path& path, const Variable& hidden, int first_step) const;

  const SearchSpace& space_;
  ControllerSettings settings_;
  Numbering numbering_;
  ParameterStore parameters_;
  Embedding decision_embedding_, option_embedding_, fixed_anchors_;
  Lstm lstm_;
  Linear head_, key_, query_, attention_;
  Optimiser optimiser_;
  std::optional<float> baseline_, entropy_;
};

}  // namespace snug
