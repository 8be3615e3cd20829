// A language model's weights, a random batch, its loss and its gradients, for PyTorch to reproduce. The
// oracle and the benchmarks share it.
#pragma once

#include <snug/nn/io/json.hpp>
#include <snug/nn/tasks/language.hpp>

namespace snug::test {

inline TensorFile language_gradients(const Graph& graph, ParameterStore& store, int streams, int steps,
                                     Random random) {
  TextBatch batch{streams};
  for (std::vector<int>* words : {&batch.words, &batch.targets}) {
    for (int i = 0; i < streams * steps; ++i) words->push_back(random.below(graph.task().classes));
  }
  TensorFile file{store.values_for(graph),
                  {{"graph", to_text(graph_to_json(graph))},
                   {"batch", to_text(Json::array({batch.words, batch.targets, streams}))}}};
  CarriedState state;
  const Variable loss = read_sequence(graph, store, batch, state, {}).loss;
  loss.backward();
  file.tensors["loss"] = loss.value();
  for (const auto& [name, parameter] : store.all()) {
    file.tensors["gradient of " + name] = parameter.gradient();
    parameter.clear_gradient();
  }
  return file;
}

}  // namespace snug::test
