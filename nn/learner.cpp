#include <algorithm>
#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nn/learner.hpp>

namespace snug {

Learner::Learner(const Subset& pictures, const Normalisation& normalisation, const Recipe& recipe,
                 const ForwardOptions& options, Random random)
    : recipe_(recipe),
      options_(options),
      random_(random),
      batches_(pictures, normalisation, recipe.batch, recipe.augmentation, random.fork("batches")),
      parameters_(random.fork("weights"), recipe.start),
      optimiser_(recipe.optimiser) {}

float Learner::step(const Graph& graph, const Position& position) {
  const Batch batch = batches_.at(steps_);
  options_.auxiliary = recipe_.auxiliary_weight > 0;
  options_.drop_path = recipe_.drop_path * static_cast<float>(position.fraction());
  options_.random = random_.fork("drop path").fork(steps_);
  // A plain mean at first, so that even a few steps leave usable statistics.
  options_.statistics_momentum = std::max(0.1F, 1 / static_cast<float>(++steps_));

  const std::vector<Variable> outputs = forward(graph, parameters_, Variable(batch.images), options_);
  const Variable loss = cross_entropy(outputs[0], batch.labels, recipe_.label_smoothing);
  Variable total = loss;
  for (std::size_t tower = 1; tower < outputs.size(); ++tower) {
    total = total +
            cross_entropy(outputs[tower], batch.labels, recipe_.label_smoothing) * recipe_.auxiliary_weight;
  }
  total.backward();
  const float norm = optimiser_.step(parameters_, recipe_.schedule.rate(position));
  return std::isfinite(norm) ? loss.value().item() : NAN;
}

float accuracy(const Graph& graph, ParameterStore& parameters, const Subset& pictures,
               const Normalisation& normalisation, Mode mode, const std::function<void(int)>& progress) {
  const NoGradient no_gradient;
  // Running statistics make samples independent, and then a smaller batch stays in the caches.
  const int size = mode == Mode::evaluation ? scoring_batch / 2 : scoring_batch;
  int correct = 0;
  for (int start = 0; start < pictures.size(); start += size) {
    const Batch batch = make_batch(pictures.slice(start, size), normalisation);
    const Tensor logits = forward(graph, parameters, Variable(batch.images), {mode})[0].value().contiguous();
    for (int sample = 0; const int label : batch.labels) {
      const std::span<float> row = logits.narrow(0, sample++, 1).values();
      const auto best = std::ranges::max_element(row);
      correct += best - row.begin() == label && std::isfinite(*best);
    }
    if (progress) progress(start + static_cast<int>(batch.labels.size()));
  }
  return static_cast<float>(correct) / static_cast<float>(pictures.size());
}

}  // namespace snug
