#include <algorithm>
#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nn/picture_learner.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

PictureLearner::PictureLearner(const TrainingData& data, const Recipe& recipe, const ForwardOptions& options,
                               Random random)
    : Learner(recipe, options, random),
      validation_(data.validation),
      normalisation_(measure_normalisation(data.train)),
      batches_(data.train, normalisation_, recipe.batch, recipe.augmentation, random.fork("batches")) {}

Learner::Sizes PictureLearner::sizes() const {
  return {batches_.batch(), batches_.steps_per_epoch(), validation_.size(), scoring_batch,
          0.35 / batches_.batch()};
}

Model PictureLearner::model(const Graph& graph) {
  return {graph, settled().values_for(graph), normalisation_, validation_.images->classes};
}

float PictureLearner::differentiate(const Graph& graph, const Position& position) {
  const Batch batch = batches_.at(steps(), graph[0].shape);
  options_.auxiliary = recipe_.auxiliary_weight > 0;
  options_.drop_path = recipe_.drop_path * static_cast<float>(position.fraction());
  const int size = batches_.batch(),
            parts = divide_up(size, recipe_.micro_batch > 0 ? recipe_.micro_batch : size);
  // A plain mean at first, so that even a few steps leave usable statistics.
  options_.statistics_momentum = std::max(0.1F, 1 / static_cast<float>(steps() + 1));

  float mean_loss = 0;
  for (int part = 0; part < parts; ++part) {
    const int start = static_cast<int>(Index{size} * part / parts),
              count = static_cast<int>(Index{size} * (part + 1) / parts) - start;
    const std::span<const int> labels = std::span(batch.labels).subspan(start, count);
    const float share = static_cast<float>(count) / static_cast<float>(size);
    options_.random = random_.fork("drop path").fork(steps()).fork(part);
    const std::vector<Variable> outputs =
        forward(graph, parameters(), Variable(batch.images.narrow(0, start, count)), options_);
    Variable loss = cross_entropy(outputs[0], labels, recipe_.label_smoothing);
    mean_loss += share * loss.value().item();
    for (std::size_t tower = 1; tower < outputs.size(); ++tower) {
      loss = loss + cross_entropy(outputs[tower], labels, recipe_.label_smoothing) * recipe_.auxiliary_weight;
    }
    (loss * share).backward();
  }
  return mean_loss;
}

float PictureLearner::score(const Graph& graph, std::span<const int> examples) {
  Subset pictures{validation_.images};
  for (const int example : examples) pictures.indices.push_back(validation_.indices.at(example));
  return score(graph, pictures);
}

float PictureLearner::score(const Graph& graph, const Subset& pictures) {
  const Mode mode = options_.mode == Mode::shared ? Mode::shared : Mode::evaluation;
  const int batch = mode == Mode::shared ? scoring_batch : std::min(batches_.batch(), evaluation_batch);
  return accuracy(logits(graph, settled(), pictures, normalisation_, mode,
                         recipe_.micro_batch > 0 ? std::min(batch, recipe_.micro_batch) : batch,
                         [this](int) { pause_(); }),
                  pictures);
}

Tensor logits(const Graph& graph, ParameterStore& parameters, const Subset& pictures,
              const Normalisation& normalisation, Mode mode, int size,
              const std::function<void(int)>& progress) {
  const NoGradient no_gradient;
  Tensor all = Tensor::uninitialised({pictures.size(), graph.task().classes});
  // Batches of near-equal size, since a tiny last one would have poor statistics of its own.
  size = divide_up(pictures.size(), divide_up(pictures.size(), size) + (pictures.size() == 0));
  for (int start = 0; start < pictures.size(); start += size) {
    const Batch batch = make_batch(pictures.slice(start, size).at_size(graph[0].shape), normalisation);
    all.narrow(0, start, batch.images.size(0))
        .assign(forward(graph, parameters, Variable(batch.images), {mode})[0].value());
    if (progress) progress(start + batch.images.size(0));
  }
  return all;
}

std::vector<bool> correct(const Tensor& logits, const Subset& pictures) {
  std::vector<bool> right;
  for (int i = 0; const int index : pictures.indices) {
    const std::span<float> row = logits.narrow(0, i++, 1).values();
    const auto best = std::ranges::max_element(row);
    right.push_back(best - row.begin() == pictures.images->labels[index] && std::isfinite(*best));
  }
  return right;
}

float accuracy(const Tensor& logits, const Subset& pictures) {
  const std::vector<bool> right = correct(logits, pictures);
  return static_cast<float>(std::count(right.begin(), right.end(), true)) / static_cast<float>(right.size());
}

}  // namespace snug
