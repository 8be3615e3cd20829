#pragma once

#include <snug/nn/learner.hpp>

namespace snug {

/// Takes a learner whose loss has stopped being finite back to its last good weights, with a lower learning
/// rate. The schedule and the data go on from where they are, so the run keeps its length.
class Recovery {
 public:
  static constexpr int max_setbacks = 5;
  using Tell = std::function<void(const std::string&)>;

  /// It acts on the `patience`th such loss in a row.
  Recovery(Learner& learner, int patience, Tell tell);

  void after_step(float loss);
  /// The weights count as good unless the round's mean loss was far above the lowest so far.
  void after_round();
  /// Of the finite losses in this round.
  float mean_loss() const { return loss_sum_ / static_cast<float>(finite_steps_); }
  /// Throws once it has been tried `max_setbacks` times.
  void go_back(const char* what_is_not_finite);

  int setbacks() const { return setbacks_; }
  void keep(const State& state);

 private:
  Learner& learner_;
  int patience_;
  Tell tell_;
  NamedTensors first_, good_;
  int good_step_ = 0, finite_steps_ = 0, failures_ = 0, setbacks_ = 0;
  bool just_went_back_ = false;
  float loss_sum_ = 0, lowest_ = INFINITY;
};

}  // namespace snug
