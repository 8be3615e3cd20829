#include <algorithm>
#include <cmath>

#include <snug/nn/graph/compact.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/graph/recurrent.hpp>
#include <snug/nn/picture_learner.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

namespace {

/// Merity et al. (2018): the latest perplexity is worse than the best from before the last `patience`.
bool has_stalled(const std::vector<float>& scores, int patience) {
  return std::ssize(scores) > patience + 1 &&
         scores.back() > *std::min_element(scores.begin(), scores.end() - 1 - patience);
}

/// One picture at a time on each thread, as a device would run it.
Tensor logits_in_runtime(const Model& model, const Subset& pictures) {
  Tensor all = Tensor::uninitialised({pictures.size(), model.graph.task().classes});
  parallel_for(threads(), [&](int thread) {
    Classifier classify(model);
    for (int i = thread; i < pictures.size(); i += threads()) {
      classify({pictures.images->image(pictures.indices[i]),
                static_cast<std::size_t>(pictures.images->shape.count())});
      std::ranges::copy(classify.logits(), &all.at({i, 0}));
    }
  });
  return all;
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
  double quickest = INFINITY;
  for (const Stopwatch total; learner->steps() < 2 || (learner->steps() < 20 && total.seconds() < 0.2);) {
    const Stopwatch clock;
    learner->step(graph, {});
    quickest = std::min(quickest, clock.seconds());
  }
  return static_cast<double>(count(graph).macs) * recipe.batch * (text ? recipe.sequence : 1) / quickest;
}

}  // namespace

TrainingResult train(const Graph& graph, const Dataset& data, const TrainingSettings& settings,
                     const TrainingObserver& observer) {
  const Recipe& recipe = settings.recipe;
  const Graph shipped = graph.for_inference();
  const auto new_learner = [&] {
    return Learner::make(data, recipe, {Mode::training}, Random(settings.seed));
  };
  const std::unique_ptr<Learner> learner = new_learner();
  const Learner::Sizes sizes = learner->sizes();

  const double closing_steps =
      sizes.validation_examples * sizes.example_in_steps * (1 + settings.scoring_to_follow);
  Pace pace(settings.duration, sizes.steps_per_epoch,
            {.trial_step = [&, trial = std::shared_ptr(new_learner())] { trial->step(graph, {}); },
             .closing = [=](double) { return closing_steps; }});

  std::vector<double> step_ms;
  std::vector<float> scores;
  std::optional<Model> best;
  for (int round = 0, validated_at = 0; round < pace.rounds(); ++round) {
    const int steps = pace.begin_round();
    if (recipe.averaging_patience > 0 && !learner->averages() && learner->steps() > 0 &&
        (has_stalled(scores, recipe.averaging_patience) || 4 * round >= 3 * pace.rounds())) {
      learner->start_averaging();
    }
    float loss_sum = 0;
    for (int step = 0; step < steps; ++step) {
      const Stopwatch clock;
      const float loss = learner->step(graph, pace.position(step));
      step_ms.push_back(1000 * clock.seconds());
      if (!std::isfinite(loss))
        fail<std::runtime_error>("the loss is not finite at step ", learner->steps(), "; try a lower rate");
      loss_sum += loss;
      if (observer.on_step) observer.on_step(pace.position(step), learner->steps(), loss);
    }

    TrainingRound summary{learner->steps(), static_cast<double>(learner->steps()) / sizes.steps_per_epoch,
                          recipe.schedule.rate(pace.position(steps - 1)),
                          loss_sum / static_cast<float>(steps)};
    if (round + 1 == pace.rounds() || learner->steps() - validated_at >= 0.8 * sizes.steps_per_epoch) {
      summary.validation = scores.emplace_back(learner->validate(shipped));
      validated_at = learner->steps();
      if (recipe.keeps_best && scores.back() == std::ranges::max(scores)) {
        best = learner->model(shipped);
        for (auto& [name, tensor] : best->weights) tensor = tensor.clone();
      }
    }
    if (observer.on_round && steps > 0) observer.on_round(summary);
  }
  return {best ? *best : learner->model(shipped), best ? std::ranges::max(scores) : scores.back(),
          sizes.batch, pace.steps_taken(), median(step_ms)};
}

double training_macs_per_second(bool text) {
  static double known[2] = {};
  return known[text] > 0 ? known[text] : known[text] = time_training(text);
}

float evaluate(const Model& model, const Subset& pictures) {
  return accuracy(logits(model, pictures), pictures);
}

Tensor logits(const Model& model, const Subset& pictures, int batch,
              const std::function<void(int)>& progress) {
  const ImageSet& set = pictures.images->at_size(model.graph.task().input);
  // Numbered classes have no names to compare, and a test split may lack the last of them.
  const auto named = [](const std::vector<std::string>& classes) { return classes[0] != "0"; };
  if (set.classes.size() > model.labels.size() ||
      (named(set.classes) && named(model.labels) && set.classes != model.labels)) {
    fail<InputError>("the model's ", model.labels.size(), " classes (", model.labels[0],
                     ", ...) are not the data's ", set.classes.size(), " (", set.classes[0], ", ...)");
  }
  if (model.graph.is_int8()) return logits_in_runtime(model, pictures.at_size(set.shape));
  ParameterStore parameters(model.weights);
  return logits(model.graph, parameters, pictures, model.normalisation, Mode::evaluation,
                batch > 0 ? std::min(batch, evaluation_batch) : evaluation_batch, progress);
}

}  // namespace snug
