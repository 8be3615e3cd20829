#include <algorithm>
#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/pretrained/fine_tuning.hpp>
#include <snug/nn/ranks.hpp>
#include <snug/nn/tasks/picture_learner.hpp>
#include <snug/nn/train/mixup.hpp>
#include <snug/nn/train/rising_resolution.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr double rounding_begins = 0.4;  // of a run with quantisation in the loop
/// The epoch by which fine-tuning has learnt the pictures, and would go on to learn them by heart.
constexpr int mixup_begins = 30;

/// The share of the pictures that are shifted and zoomed. It falls from 1 to 0 late in a run.
float share_moved(const Position& position) {
  constexpr double fade_begins = 0.6, fade_ends = 0.9;
  return static_cast<float>(
      std::clamp((fade_ends - position.fraction()) / (fade_ends - fade_begins), 0.0, 1.0));
}

Subset pictures_to_learn(const TrainingData& data, const Recipe& recipe) {
  const bool takes_all = recipe.fine_tuning && recipe.fine_tuning->learns_from_validation;
  return takes_all ? Subset::whole(*data.train.images).balanced() : data.train;
}

const FakeQuantisation* quantisation_of(const Recipe& recipe) {
  return recipe.fine_tuning && recipe.fine_tuning->quantisation ? &*recipe.fine_tuning->quantisation
                                                                : nullptr;
}

}  // namespace

PictureLearner::PictureLearner(const TrainingData& data, const Recipe& recipe, const ForwardOptions& options,
                               Random random)
    : Learner(recipe, options, random),
      validation_(data.validation),
      normalisation_(recipe.fine_tuning ? recipe.fine_tuning->start.normalisation
                                        : measure_normalisation(data.train)),
      batches_(pictures_to_learn(data, recipe), normalisation_, recipe.batch, recipe.augmentation,
               random.fork("batches")) {
  options_.precision = recipe.precision;
  if (!recipe.fine_tuning) return;
  parameters().restore(recipe.fine_tuning->start.weights);
  options_.mode = Mode::evaluation;
}

Learner::Sizes PictureLearner::sizes() const {
  return {batches_.batch(), batches_.steps_per_epoch(), validation_.size(), scoring_batch,
          0.35 / batches_.batch()};
}

Model PictureLearner::model(const Graph& graph) {
  const ImageSet& pictures = *validation_.images;
  NamedTensors weights = settled().values_for(graph);
  for (const ParameterSpec& spec : graph.parameters()) {
    if (quantisation_of(recipe_) && spec.role == Role::weight)
      weights[spec.name] = rounded_weights(Variable(weights[spec.name])).value();
  }
  return {.graph = graph.with_framing(pictures.framing),
          .weights = weights,
          .normalisation = normalisation_,
          .labels = pictures.classes,
          .seen = pictures.seen,
          .credit = recipe_.fine_tuning ? recipe_.fine_tuning->start.credit : ""};
}

float PictureLearner::overfitting(const Graph& graph) const {
  if (!recipe_.augmentation_onset) return 0;
  const double per_epoch = batches_.steps_per_epoch(), epochs = (steps() + 1) / per_epoch;
  const double risk = epochs * static_cast<double>(count(graph).parameters) / (per_epoch * batches_.batch());
  return static_cast<float>(std::clamp(std::log10(risk / *recipe_.augmentation_onset), 0.0, 1.0));
}

std::optional<MapShape> PictureLearner::smaller_size(const Graph& graph, const Position& position) const {
  if (!recipe_.rising_resolution || !suits_rising_resolution(graph)) return std::nullopt;
  const MapShape size = rising_resolution(graph[0].shape, position);
  return size == graph[0].shape ? std::nullopt : std::optional(size);
}

float PictureLearner::validate_at(const Graph& graph, const Position& position) {
  // Batch norm's statistics hold only for the size that is being learnt.
  const std::optional<MapShape> size = smaller_size(graph, position);
  if (!size) return validate(graph);
  const ImageSet small = shrunk(validation_.at_size(graph[0].shape), *size);
  return score(with_input(graph, *size), Subset::whole(small));
}

float PictureLearner::differentiate(const Graph& graph, const Position& position) {
  const Subset pictures = batches_.pictures_at(steps(), graph[0].shape);
  const std::optional<MapShape> size = smaller_size(graph, position);
  if (!size) return differentiate(graph, pictures, position);
  const ImageSet small = shrunk(pictures, *size);
  return differentiate(with_input(graph, *size), Subset::whole(small), position);
}

float PictureLearner::differentiate(const Graph& graph, const Subset& pictures, const Position& position) {
  strength_ = {overfitting(graph), recipe_.ends_unmoved ? share_moved(position) : 1};
  if (const FakeQuantisation* wanted = quantisation_of(recipe_); position.fraction() >= rounding_begins)
    options_.quantisation = wanted;
  options_.auxiliary = recipe_.auxiliary_weight > 0;
  options_.drop_path = recipe_.drop_path * static_cast<float>(position.fraction());
  options_.statistics_momentum = statistics_momentum(recipe_.schedule, position, steps());
  return differentiate_in_parts(graph, parameters(), pictures.size(), recipe_, options_.mode,
                                [&](const BatchPart& part, ParameterStore& store, Mode mode) {
                                  return differentiate(graph, pictures, part, store, mode);
                                });
}

float PictureLearner::differentiate(const Graph& graph, const Subset& pictures, const BatchPart& part,
                                    ParameterStore& store, Mode mode) const {
  const Batch batch = batches_.micro_batch(pictures, steps(), part.first, part.count, strength_);
  const bool mixes = recipe_.fine_tuning && steps() >= mixup_begins * batches_.steps_per_epoch();
  const Mixup mixup = mixes ? Mixup::drawn(random_.fork("mixup").fork(steps()).fork(part.index)) : Mixup(0);
  ForwardOptions options = options_;
  options.mode = mode;
  options.random = random_.fork("drop path").fork(steps()).fork(part.index);
  const std::vector<Variable> outputs = forward(graph, store, Variable(mixup.images(batch)), options);
  Variable loss = mixup.loss(outputs[0], batch, recipe_.label_smoothing);
  const float own = part.share * loss.value().item();
  for (std::size_t tower = 1; tower < outputs.size(); ++tower)
    loss = loss + mixup.loss(outputs[tower], batch, recipe_.label_smoothing) * recipe_.auxiliary_weight;
  (loss * part.share).backward();
  return own;
}

Subset PictureLearner::validation_pictures(std::span<const int> examples) const {
  Subset pictures{validation_.images};
  for (const int example : examples) pictures.indices.push_back(validation_.indices.at(example));
  return pictures;
}

float PictureLearner::score(const Graph& graph, std::span<const int> examples) {
  return score(graph, validation_pictures(examples));
}

float PictureLearner::score(const Graph& graph, const Subset& pictures) {
  const auto [first, end] = own_share(pictures.size());
  const int right =
      count_right(graph, settled(), pictures.slice(first, end - first), [this](int) { pause_(); });
  return static_cast<float>(sum_over_ranks(right)) / static_cast<float>(pictures.size());
}

// A pass without gradients holds a small part of a step's memory, and so a few fit in its place.
std::vector<float> PictureLearner::score_each(std::span<const Graph> graphs, std::span<const int> examples) {
  constexpr int most_at_once = 4;
  const int at_once = std::min(threads(), most_at_once);
  if (ranks() > 1 || at_once == 1 || recipe_.micro_batch > 0) return Learner::score_each(graphs, examples);
  const Subset pictures = validation_pictures(examples);
  std::vector<float> scores(graphs.size());
  for (int first = 0; first < std::ssize(graphs); first += at_once) {
    std::vector<NamedTensors> weights(std::min<std::size_t>(at_once, graphs.size() - first));
    for (int i = first; NamedTensors & own : weights) own = settled().values_for(graphs[i++]);
    side_by_side(static_cast<int>(weights.size()), [&](int i) {
      ParameterStore store(weights[i]);
      scores[first + i] = static_cast<float>(count_right(graphs[first + i], store, pictures, {})) /
                          static_cast<float>(pictures.size());
    });
    pause_();
  }
  return scores;
}

int PictureLearner::count_right(const Graph& graph, ParameterStore& store, const Subset& pictures,
                                const std::function<void(int)>& progress) const {
  if (options_.mode != Mode::shared) {
    const Graph shipped = graph.for_inference();
    const Model model{shipped, store.values_for(shipped), normalisation_};
    return count_correct(logits(model, pictures, recipe_.micro_batch, progress), pictures);
  }
  // Shared weights have no statistics of their own, so they take each batch's.
  const int batch = recipe_.micro_batch > 0 ? std::min(scoring_batch, recipe_.micro_batch) : scoring_batch;
  const ForwardOptions options{.mode = Mode::shared, .precision = options_.precision};
  return count_correct(logits(graph, store, pictures, normalisation_, options, batch, progress), pictures);
}

}  // namespace snug
