#include <algorithm>
#include <cmath>

#include <snug/nn/graph/compact.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/train/recovery.hpp>
#include <snug/nn/trainer.hpp>

namespace snug {

namespace {

/// The lowest perplexity for text, and the highest accuracy for pictures.
float best_score(std::span<const float> scores, bool text) {
  return text ? std::ranges::min(scores) : std::ranges::max(scores);
}

/// Merity et al. (2018): the latest score is worse than the best from before the last `patience`.
bool has_stalled(std::span<const float> scores, int patience, bool text) {
  if (std::ssize(scores) <= patience + 1) return false;
  const float earlier = best_score(scores.first(scores.size() - 1 - patience), text);
  return text ? scores.back() > earlier : scores.back() < earlier;
}

double time_training(bool text) {
  const MapShape shape{16, 16, 3};
  const ImageSet pictures{
      shape, std::vector<std::uint8_t>(64 * shape.count()), std::vector<int>(64), {"0", "1"}};
  const Corpus corpus{.vocabulary = std::vector<std::string>(1000), .train = std::vector<int>(5000)};
  const Graph graph =
      text ? lstm_model(64, 1000)
           : build_compact({16, 24, 1, Activation::relu, true, {{BlockKind::separable, 3, 64}}}, {shape, 2});
  const Recipe recipe = text ? short_text_recipe() : short_recipe(shape, 1 << 20);
  const Dataset data =
      text ? Dataset(std::cref(corpus)) : TrainingData{Subset::whole(pictures), Subset::whole(pictures)};
  const std::unique_ptr<Learner> learner = Learner::make(data, recipe, {Mode::training}, Random(0));
  const double quickest = quickest_step([&] { learner->step(graph, {}); }, 20);
  return static_cast<double>(count(graph).macs) * recipe.batch * (text ? recipe.sequence : 1) / quickest;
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
    return {model,
            best_.empty() ? scores_.back() : best_score(scores_, is_text()),
            sizes_.batch,
            pace_.steps_taken(),
            pace_.step_ms(),
            rounds_,
            recovery_.setbacks()};
  }

 private:
  std::unique_ptr<Learner> new_learner() const {
    return Learner::make(data_, recipe_, {Mode::training}, Random(settings_.seed));
  }

  Pace plan() const {
    return {settings_.duration,
            sizes_.steps_per_epoch,
            {.trial_step = [this, trial = std::shared_ptr(new_learner())] { trial->step(graph_, {}); },
             .closing = [this](double) { return closing_steps(sizes_, settings_); },
             .least_round_steps = least_timed_steps / Pace::least_rounds}};
  }

  bool is_text() const { return !std::holds_alternative<TrainingData>(data_); }
  bool is_last_round() const { return pace_.round() + 1 == pace_.rounds(); }

  void step() {
    if (recipe_.averaging_patience > 0 && pace_.step() == 0 && !learner_->averages() &&
        learner_->steps() > 0 &&
        (has_stalled(scores_, recipe_.averaging_patience, is_text()) ||
         4 * pace_.round() >= 3 * pace_.rounds())) {
      learner_->start_averaging();
    }
    const Stopwatch clock;
    const Position position = pace_.position();
    const float loss = learner_->step(graph_, position);
    pace_.end_step(clock.seconds());
    recovery_.after_step(loss);
    if (observer_.on_step) observer_.on_step(position, learner_->steps(), loss);
  }

  void end_round() {
    std::optional<float> score;
    if (is_last_round() || learner_->steps() - validated_at_ >= 0.8 * sizes_.steps_per_epoch) {
      while (!std::isfinite(score.emplace(learner_->validate(shipped_))))
        recovery_.go_back("validation score");
      scores_.push_back(*score);
      validated_at_ = learner_->steps();
      if (recipe_.keeps_best && *score == best_score(scores_, is_text()))
        best_ = clone(learner_->model(shipped_).weights);
    }
    rounds_.push_back({learner_->steps(), static_cast<double>(learner_->steps()) / sizes_.steps_per_epoch,
                       learner_->rate(pace_.position()), recovery_.mean_loss(), score});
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

double least_training_seconds(const Graph& graph, const Dataset& data, const TrainingSettings& settings) {
  const auto learner = Learner::make(data, settings.recipe, {Mode::training}, Random(0));
  const double step = quickest_step([&] { learner->step(graph, {}); }, 3);
  return step * (least_timed_steps + closing_steps(learner->sizes(), settings));
}

double training_macs_per_second(bool text) {
  static double known[2] = {};
  return known[text] > 0 ? known[text] : known[text] = time_training(text);
}

}  // namespace snug
