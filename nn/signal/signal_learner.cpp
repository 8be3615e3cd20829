#include <algorithm>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/nn/evaluation.hpp>
#include <snug/nn/layers.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/signal/signal_learner.hpp>
#include <snug/nn/train/mixup.hpp>

namespace snug {
namespace {

/// The logits after the last step of a recurrent network. `windows` is [example, step, 1, inputs].
Variable recurrent_logits(const Graph& graph, ParameterStore& store, const Tensor& windows) {
  const auto parameters_of = [&](const Layer& layer) {
    std::vector<Variable> values;
    for (const ParameterSpec& spec : graph.parameters(layer)) values.push_back(store.get(spec));
    return values;
  };
  const Layer& cell = *recurrent_cell(graph);
  const int examples = windows.size(0), steps = windows.size(1);
  const Variable inputs(windows.reshape({examples, steps, windows.size(3)}).transpose(0, 1).contiguous());
  const Variable zeros(Tensor::zeros({examples, cell.shape.channels}));
  const Variable last =
      cell.kind == LayerKind::lstm
          ? lstm(inputs, {zeros, zeros}, lstm_weights(parameters_of(cell))).last.hidden
          : squeeze(narrow(highway(inputs, zeros, cell.cell, highway_weights(parameters_of(cell))), 0,
                           steps - 1, 1),
                    0);
  const std::vector<Variable> classifier = parameters_of(graph[graph.outputs()[0]]);
  return linear(last, classifier[0], classifier[1]);
}

}  // namespace

Normalisation signal_normalisation(const InputShape& input) {
  constexpr float usual_level = 100, at_rest = 127.5F, deviation = 50;
  return {std::vector(input.channels, input.framing.front_end->bands > 0 ? usual_level : at_rest),
          std::vector(input.channels, deviation)};
}

SignalLearner::SignalLearner(const SignalExamples& examples, const Recipe& recipe,
                             const ForwardOptions& options, Random random)
    : Learner(recipe, options, random), store_(*examples.store), by_class_(store_.set().classes.size()) {
  options_.precision = recipe.precision;
  int count = 0;
  for (int index = 0; const Recording& recording : store_.set().recordings) {
    if (recording.part == train_part || (recording.part == validation_part && !examples.holds_out)) {
      by_class_[recording.label].insert(by_class_[recording.label].end(), store_.examples_in(recording),
                                        index);
      count += store_.examples_in(recording);
    }
    ++index;
  }
  std::erase_if(by_class_, [](const std::vector<int>& own) { return own.empty(); });
  const int held_out = examples.holds_out ? store_.examples_in(validation_part) : 0;
  // An epoch of a few recordings would be over too soon to be worth a validation.
  constexpr int min_steps_per_epoch = 20;
  sizes_ = {recipe.batch, std::max(count / recipe.batch, min_steps_per_epoch), held_out, held_out,
            0.7 / recipe.batch};
}

Batch SignalLearner::draw_batch(const Graph& graph, const SignalStore::Tracks& tracks,
                                const BatchPart& part) const {
  const InputShape input = graph.task().input;
  const SignalAugmenter augmenter(
      tracks.front_end, tracks.noise,
      {.distorts = recipe_.augmentation.moved > 0, .masks = recipe_.augmentation.erase > 0});
  Batch batch{Tensor::uninitialised(
      {part.count, input.height * input.runs_per_answer(), input.width, input.channels})};
  const std::size_t size = tracks.front_end.window().count();
  for (int i = 0; i < part.count; ++i) {
    Random random = random_.fork("windows").fork(steps()).fork(part.first + i);
    const std::vector<int>& of_class = by_class_[random.below(static_cast<int>(by_class_.size()))];
    const int recording = of_class[random.below(static_cast<int>(of_class.size()))];
    augmenter.draw(tracks.recordings[recording], random, batch.images.values().subspan(i * size, size));
    batch.labels.push_back(store_.set().recordings[recording].label);
  }
  const Normalisation normalisation = signal_normalisation(input);
  const float mean = normalisation.mean[0], scale = 1 / normalisation.deviation[0];
  for (float& value : batch.images.values()) value = (value - mean) * scale;
  return batch;
}

float SignalLearner::differentiate(const Graph& graph, const Position& position) {
  const SignalStore::Tracks& tracks = store_.tracks_for(graph[0].framing.front_end.value());
  options_.statistics_momentum = statistics_momentum(recipe_.schedule, position, steps());
  const auto differentiate_part = [&](const BatchPart& part, ParameterStore& store, Mode mode) {
    const Batch batch = draw_batch(graph, tracks, part);
    const Mixup mixup = Mixup::drawn(random_.fork("mixup").fork(steps()).fork(part.index));
    ForwardOptions options = options_;
    options.mode = mode;
    const Variable logits = recurrent_cell(graph)
                                ? recurrent_logits(graph, store, mixup.images(batch))
                                : forward(graph, store, Variable(mixup.images(batch)), options)[0];
    const Variable loss = mixup.loss(logits, batch, recipe_.label_smoothing) * part.share;
    const float own = loss.value().item();
    loss.backward();
    return own;
  };
  return differentiate_in_parts(graph, parameters(), recipe_.batch, recipe_, options_.mode,
                                differentiate_part);
}

Model SignalLearner::model(const Graph& graph) {
  return {.graph = graph,
          .weights = settled().values_for(graph),
          .normalisation = signal_normalisation(graph.task().input),
          .labels = store_.set().classes,
          .seen = store_.seen()};
}

Subset SignalLearner::validation_windows(const Graph& graph) const {
  return Subset::whole(store_.windows_for(graph, validation_part)).balanced();
}

float SignalLearner::accuracy_on(const Graph& graph, const Subset& windows) {
  return accuracy(logits(model(graph), windows, 0, [this](int) { pause_(); }), windows);
}

float SignalLearner::validate(const Graph& graph) { return accuracy_on(graph, validation_windows(graph)); }

float SignalLearner::score(const Graph& graph, std::span<const int> examples) {
  const Subset all = validation_windows(graph);
  Subset chosen{all.images};
  for (const int example : examples)
    chosen.indices.push_back(all.indices[Index{example} * all.size() / sizes_.validation_examples]);
  return accuracy_on(graph, chosen);
}

}  // namespace snug
