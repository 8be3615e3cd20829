#include <algorithm>
#include <cmath>

#include <snug/nn/pretrained/fine_tuning.hpp>
#include <snug/nn/tasks/task_kind.hpp>
#include <snug/nn/train/recovery.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {

namespace {

/// Validation runs at the end of a round once this share of an epoch has passed, so about once an epoch.
constexpr double epochs_between_validations = 0.8;

/// Steps are timed here, where the pictures have their full size.
constexpr Position last_step{.round = 1, .rounds = 1};

/// The trigger of averaged SGD (Merity et al. 2018): the latest score is worse than the best from before the
/// last `patience`.
bool has_stalled(std::span<const float> scores, int patience, const Metric& metric) {
  if (std::ssize(scores) <= patience + 1) return false;
  return metric.is_better(metric.best(scores.first(scores.size() - 1 - patience)), scores.back());
}

/// The scoring after the last step, in steps.
double closing_steps(const Learner::Sizes& sizes, const TrainingSettings& settings) {
  return sizes.validation_examples * sizes.example_in_steps * (1 + settings.scoring_to_follow);
}

class Training {
 public:
  Training(const Graph& graph, const Dataset& data, const TrainingSettings& settings,
           const TrainingObserver& observer)
      : graph_(graph),
        shipped_(graph.for_inference()),
        data_(data),
        settings_(settings),
        recipe_(settings.recipe),
        observer_(observer),
        learner_(new_learner()),
        sizes_(learner_->sizes()),
        pace_(plan()),
        recovery_(*learner_, 1, observer.on_setback) {}

  TrainingResult run() {
    const Checkpoints::Loop loop(settings_.checkpoints, "training",
                                 [this](const State& state) { keep(state); });
    learner_->set_pause([&] { loop.offer(); });
    for (; !pace_.done(); pace_.end_round()) {
      for (; !pace_.round_done(); loop.offer()) step();
      if (pace_.step() > 0 || is_last_round()) end_round();
    }
    Model model = learner_->model(shipped_);
    if (!best_.empty()) model.weights = best_;
    return {.model = model,
            .validation = scores_.empty() ? NAN
                          : best_.empty() ? scores_.back()
                                          : metric().best(scores_),
            .batch = sizes_.batch,
            .round_steps = pace_.steps_taken(),
            .step_ms = pace_.step_ms(),
            .rounds = rounds_,
            .setbacks = recovery_.setbacks()};
  }

 private:
  std::unique_ptr<Learner> new_learner() const {
    auto learner = Learner::make(data_, recipe_, {Mode::training}, Random(settings_.seed));
    if (!settings_.first_weights.empty()) learner->parameters().restore(settings_.first_weights);
    return learner;
  }

  Pace plan() const {
    return {settings_.duration,
            sizes_.steps_per_epoch,
            {.trial_step = [this, trial = std::shared_ptr(new_learner())] { trial->step(graph_, last_step); },
             .closing = [this](double) { return closing_steps(sizes_, settings_); },
             .min_round_steps = min_timed_steps / Pace::min_rounds}};
  }

  const Metric& metric() const { return data_.kind().metric(); }
  bool is_last_round() const { return pace_.round() + 1 == pace_.rounds(); }

  /// Weight averaging starts between two rounds: once validation has stalled, or for the last quarter of the
  /// run.
  bool is_time_to_average() const {
    if (!recipe_.averaging_patience || learner_->averages() || pace_.step() > 0 || learner_->steps() == 0)
      return false;
    return has_stalled(scores_, *recipe_.averaging_patience, metric()) ||
           4 * pace_.round() >= 3 * pace_.rounds();
  }

  void step() {
    if (is_time_to_average()) learner_->start_averaging();
    const Stopwatch clock;
    const Position position = pace_.position();
    const float loss = learner_->step(graph_, position);
    pace_.end_step(clock.seconds());
    recovery_.after_step(loss);
    if (observer_.on_step) observer_.on_step(position, learner_->steps(), loss);
  }

  void end_round() {
    std::optional<float> score;
    const bool is_due = is_last_round() || learner_->steps() - validated_at_ >=
                                               epochs_between_validations * sizes_.steps_per_epoch;
    const bool holds_out = sizes_.validation_examples > 0 &&
                           !(recipe_.fine_tuning && recipe_.fine_tuning->learns_from_validation);
    if (is_due && holds_out) {
      while (!std::isfinite(score.emplace(learner_->validate_at(shipped_, pace_.position()))))
        recovery_.go_back("validation score");
      scores_.push_back(*score);
      validated_at_ = learner_->steps();
      if (recipe_.keeps_best && *score == metric().best(scores_))
        best_ = clone(learner_->model(shipped_).weights);
    }
    rounds_.push_back({.steps = learner_->steps(),
                       .epochs = static_cast<double>(learner_->steps()) / sizes_.steps_per_epoch,
                       .rate = learner_->learning_rate(pace_.position()),
                       .loss = recovery_.mean_loss(),
                       .validation = score});
    recovery_.after_round();
    if (observer_.on_round) observer_.on_round(rounds_);
  }

  void keep(const State& state) {
    state("learner", *learner_);
    state("pace", pace_);
    state("recovery", recovery_);
    state("rounds", rounds_);
    state("scores", scores_);
    state("validated_at", validated_at_);
    state("best", best_);
  }

  const Graph& graph_;
  Graph shipped_;
  const Dataset& data_;
  const TrainingSettings& settings_;
  const Recipe& recipe_;
  const TrainingObserver& observer_;
  std::unique_ptr<Learner> learner_;
  Learner::Sizes sizes_;
  Pace pace_;
  Recovery recovery_;
  std::vector<TrainingRound> rounds_;
  std::vector<float> scores_;
  int validated_at_ = 0;
  NamedTensors best_;
};

}  // namespace

void TrainingRound::keep(const State& state) {
  state("steps", steps);
  state("epochs", epochs);
  state("rate", rate);
  state("loss", loss);
  state("validation", validation);
}

TrainingResult train(const Graph& graph, const Dataset& data, const TrainingSettings& settings,
                     const TrainingObserver& observer) {
  return Training(graph, data, settings, observer).run();
}

double min_training_seconds(const Graph& graph, const Dataset& data, const TrainingSettings& settings) {
  const auto learner = Learner::make(data, settings.recipe, {Mode::training}, Random(0));
  const double step = quickest_step([&] { learner->step(graph, last_step); }, 3);
  return step * (min_timed_steps + closing_steps(learner->sizes(), settings));
}

double step_seconds(const Graph& graph, const Dataset& data, const Recipe& recipe) {
  constexpr int max_steps = 20;
  const auto learner = Learner::make(data, recipe, {Mode::training}, Random(0));
  return quickest_step([&] { learner->step(graph, last_step); }, max_steps);
}

}  // namespace snug
