#include <utility>

#include <snug/nn/train/recovery.hpp>
#include <snug/nn/train/state.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr int learning_rate_divisor = 4;
/// A round's mean loss is sound up to factor * lowest + slack. The slack allows for noise in losses near
/// zero.
constexpr float sound_loss_factor = 1.5F, sound_loss_slack = 0.1F;

}  // namespace

Recovery::Recovery(Learner& learner, int patience, Tell tell)
    : learner_(learner),
      patience_(patience),
      tell_(std::move(tell)),
      first_(clone(learner.parameters().full_width_values())),
      good_(first_) {}

void Recovery::after_step(float loss) {
  if (std::isfinite(loss)) {
    if (std::isinf(lowest_)) lowest_ = loss;
    loss_sum_ += loss;
    ++finite_steps_;
    failures_ = 0;
    just_went_back_ = false;
  } else if (++failures_ == patience_) {
    go_back("loss");
  }
}

void Recovery::after_round() {
  if (finite_steps_ > 0 && failures_ == 0 && mean_loss() <= sound_loss_factor * lowest_ + sound_loss_slack) {
    lowest_ = std::min(lowest_, mean_loss());
    good_.clear();  // first, so that there are never two copies
    good_ = clone(learner_.parameters().full_width_values());
    good_step_ = learner_.steps();
  }
  loss_sum_ = 0;
  finite_steps_ = 0;
}

void Recovery::go_back(const char* what_is_not_finite) {
  const std::string cause =
      std::string("the ") + what_is_not_finite + " is not finite at step " + std::to_string(learner_.steps());
  if (setbacks_ == max_setbacks)
    fail<std::runtime_error>(cause, ", although the rate was lowered ", max_setbacks,
                             " times; try a far lower rate");
  if (std::exchange(just_went_back_, true)) {  // those weights were not good after all
    good_ = first_;
    good_step_ = 0;
    lowest_ = INFINITY;
  }
  ++setbacks_;
  failures_ = finite_steps_ = 0;
  loss_sum_ = 0;
  learner_.restart_from(good_, 1.0F / learning_rate_divisor);
  if (tell_)
    tell_(cause + "; going back to the weights of step " + std::to_string(good_step_) +
          " with the rate divided by " + std::to_string(learning_rate_divisor));
}

void Recovery::keep(const State& state) {
  state("good", good_);
  state("good_step", good_step_);
  state("finite_steps", finite_steps_);
  state("failures", failures_);
  state("setbacks", setbacks_);
  state("just_went_back", just_went_back_);
  state("loss_sum", loss_sum_);
  state("lowest", lowest_);
}

}  // namespace snug
