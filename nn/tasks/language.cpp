#include <algorithm>
#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/decoder.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/recurrent.hpp>
#include <snug/autograd/selection.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/layers.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/ranks.hpp>
#include <snug/nn/tasks/language.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

Variable masked(const Variable& x, const Tensor& mask) { return mask ? x * Variable(mask) : x; }

/// [steps, streams, units], with a dropped word zero wherever it stands.
Variable embed(const Variable& words, const TextBatch& batch, float chance, const Random& random) {
  Variable x = reshape(take(words, batch.words), {batch.steps(), batch.streams, words.size(1)});
  if (chance == 0) return x;
  const Tensor mask = Tensor::uninitialised({batch.steps(), batch.streams, 1});
  std::ranges::transform(batch.words, mask.data(),
                         [&](int word) { return dropout_mask({1}, chance, random.fork(word)).item(); });
  return masked(x, mask);
}

/// A state from a candidate of another width keeps its leading units.
Variable first_state(const CarriedState& state, std::size_t index, const Shape& shape) {
  const Tensor first = Tensor::zeros(shape);
  if (index < state.size()) {
    const int units = std::min(shape[1], state[index].size(1));
    first.narrow(1, 0, units).assign(state[index].narrow(1, 0, units));
  }
  return Variable(first);
}

/// `weights` are in the order of `Graph::parameters`.
Variable run_cell(const Layer& cell, const std::vector<Variable>& weights, const Variable& x,
                  CarriedState& state, const SequenceOptions& options) {
  const Shape shape{x.size(1), cell.shape.channels};
  if (cell.kind == LayerKind::highway) {
    Variable states = highway(x, first_state(state, 0, shape), cell.cell, highway_weights(weights), options);
    state = {states.value().narrow(0, x.size(0) - 1, 1).reshape(shape).clone()};
    return states;
  }
  const LstmOutput output =
      lstm(x, {first_state(state, 0, shape), first_state(state, 1, shape)}, lstm_weights(weights), options);
  state = {output.last.hidden.value().clone(), output.last.cell.value().clone()};
  return output.hidden;
}

}  // namespace

SequenceResult read_sequence(const Graph& graph, ParameterStore& parameters, const TextBatch& batch,
                             CarriedState& state, const SequenceSettings& settings) {
  require_language_model(graph);
  const auto parameters_of = [&](const Layer& layer) {
    std::vector<Variable> values;
    for (const ParameterSpec& spec : graph.parameters(layer)) values.push_back(parameters.get(spec));
    return values;
  };
  const Layer& cell = *recurrent_cell(graph);
  const std::vector<Variable> decoder = parameters_of(graph[graph.outputs()[0]]);
  const Dropout& dropout = settings.dropout;
  const auto mask = [&](float chance, const char* name) {
    return chance == 0
               ? Tensor()
               : dropout_mask({batch.streams, cell.shape.channels}, chance, settings.random.fork(name));
  };

  const Variable x = masked(embed(decoder[0], batch, dropout.words, settings.random.fork("words")),
                            mask(dropout.input, "input"));
  const Variable states =
      run_cell(cell, parameters_of(cell), x, state, {settings.precision, mask(dropout.hidden, "hidden")});

  const Index count = states.value().count();
  const float size =
      std::sqrt(isa().sum_of_squares(states.value().values().data(), count) / static_cast<float>(count));
  if (!std::isfinite(size) || (settings.largest_state > 0 && size > settings.largest_state)) {
    state.clear();
    return {};
  }
  const Variable rows = reshape(masked(states, mask(dropout.output, "output")),
                                {batch.steps() * batch.streams, cell.shape.channels});
  return {decoder_loss(rows, decoder[0], decoder[1], batch.targets, settings.precision), states};
}

float perplexity(const Graph& graph, ParameterStore& parameters, std::span<const int> text,
                 const SequenceSettings& settings, const std::function<void(int)>& progress) {
  constexpr int steps = 70;
  const NoGradient no_gradient;
  const int targets = static_cast<int>(text.size()) - 1, streams = std::clamp(targets / 1000, 1, 32);
  const int length = divide_up(targets, streams);
  CarriedState state;
  double total = 0;
  const auto [first, end] = own_share(streams);
  for (int done = 0; done < length && first < end && std::isfinite(total); done += steps) {
    std::vector<int> starts;
    for (int stream = first; stream < end; ++stream) starts.push_back(stream * length + done);
    const TextBatch batch = make_batch(text, starts, std::min(steps, length - done));
    const auto counted = std::ssize(batch.targets) - std::ranges::count(batch.targets, no_target);
    if (counted == 0) break;  // the last stream is shorter
    const Variable loss = read_sequence(graph, parameters, batch, state, settings).loss;
    total += loss ? loss.value().item() * static_cast<double>(counted) : INFINITY;
    if (progress) progress(std::min(targets, (done + steps) * streams));
  }
  return static_cast<float>(std::exp(sum_over_ranks(total) / targets));
}

float unknown_word_penalty(std::span<const int> text, int unknown) {
  // Twenty times the largest vocabulary, so that leaving a word out costs more than even a rare word does.
  constexpr double possible_words = 20.0 * max_words;
  if (unknown == 0) return 1;
  return static_cast<float>(std::pow(possible_words, unknown / static_cast<double>(text.size() - 1)));
}

std::int64_t sequence_bytes(const Graph& graph, int words) {
  const Layer& cell = *recurrent_cell(graph);
  const std::int64_t per_word = std::int64_t{cell.shape.channels} * (16 + 4 * std::max(cell.cell.size(), 2));
  // Each weight, its gradient, two moments, two packed copies and an average; and some rows of logits.
  return 4 * (7 * count(graph).parameters + per_word * words + std::int64_t{288} * graph.task().classes);
}

}  // namespace snug
