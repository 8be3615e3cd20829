#include <cmath>

#include <snug/nn/learner.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {

TrainingResult train(const Graph& graph, const TrainingData& data, const TrainingSettings& settings,
                     const TrainingObserver& observer) {
  const Recipe& recipe = settings.recipe;
  const Graph shipped = graph.for_inference();
  const Normalisation normalisation = measure_normalisation(data.train);
  const auto new_learner = [&] {
    return Learner(data.train, normalisation, recipe, {Mode::training}, Random(settings.seed));
  };
  Learner learner = new_learner();
  const int per_epoch = learner.batches().steps_per_epoch(), batch = learner.batches().batch();

  const double closing_steps = (data.validation.size() + settings.pictures_to_follow) / (2.5 * batch);
  Pace pace(settings.duration, per_epoch,
            {.trial_step = [&, trial = new_learner()]() mutable { trial.step(graph, {}); },
             .closing = [=](double) { return closing_steps; }});

  std::vector<double> step_ms;
  float validation_accuracy = 0;
  for (int round = 0, validated_at = 0; round < pace.rounds(); ++round) {
    const int steps = pace.begin_round();
    float loss_sum = 0;
    for (int step = 0; step < steps; ++step) {
      const Stopwatch clock;
      const float loss = learner.step(graph, pace.position(step));
      step_ms.push_back(1000 * clock.seconds());
      if (!std::isfinite(loss))
        fail<std::runtime_error>("the loss is not finite at step ", learner.steps(), "; try a lower rate");
      loss_sum += loss;
      if (observer.on_step) observer.on_step(pace.position(step), learner.steps(), loss);
    }

    TrainingRound summary{learner.steps(), static_cast<double>(learner.steps()) / per_epoch,
                          recipe.schedule.rate(pace.position(steps - 1)),
                          loss_sum / static_cast<float>(steps)};
    if (round + 1 == pace.rounds() || learner.steps() - validated_at >= 0.8 * per_epoch) {
      validation_accuracy = learner.accuracy(shipped, data.validation);
      summary.validation_accuracy = validation_accuracy;
      validated_at = learner.steps();
    }
    if (observer.on_round && steps > 0) observer.on_round(summary);
  }
  return {{shipped, learner.parameters().values_for(shipped), normalisation, data.train.images->classes},
          validation_accuracy,
          batch,
          pace.steps_taken(),
          median(step_ms)};
}

float evaluate(const Model& model, const Subset& pictures, int batch,
               const std::function<void(int)>& progress) {
  const ImageSet& set = *pictures.images;
  if (set.shape != model.graph.task().input) {
    fail<InputError>("the model takes pictures of ", model.graph.task().input, ", but these are ", set.shape);
  }
  // Numbered classes have no names to compare, and a test split may lack the last of them.
  const auto named = [](const std::vector<std::string>& classes) { return classes[0] != "0"; };
  if (set.classes.size() > model.labels.size() ||
      (named(set.classes) && named(model.labels) && set.classes != model.labels)) {
    fail<InputError>("the model's ", model.labels.size(), " classes (", model.labels[0],
                     ", ...) are not the data's ", set.classes.size(), " (", set.classes[0], ", ...)");
  }
  ParameterStore parameters(model.weights);
  return accuracy(model.graph, parameters, pictures, model.normalisation, Mode::evaluation,
                  batch > 0 ? std::min(batch, evaluation_batch) : evaluation_batch, progress);
}

}  // namespace snug
