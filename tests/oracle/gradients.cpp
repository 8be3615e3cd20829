// snug_gradients GENOTYPE|compact|ported REPEATS FILTERS BATCH SIDE SEED OUT [smooth]
// snug_gradients GENOTYPE|lstm HIDDEN WORDS STREAMS STEPS SEED OUT
// Writes a network's weights, a random batch, its loss and its gradients, for PyTorch to reproduce.
#include <iostream>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/selection.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nn/graph/compact.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/models/genotype.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/runtime/timing.hpp>
#include <snug/nn/train/forward.hpp>

#include "../random_networks.hpp"
#include "language_gradients.hpp"

namespace snug {
namespace {

/// A stage of each kind of block. Wide enough, the dense one runs by Winograd's method.
Graph every_block(const CellSize& size, const Task& task) {
  const auto [depth, filters] = size;
  return build_compact({.resolution = task.input.height,
                        .stem_width = filters,
                        .stem_stride = 1,
                        .stages = {{BlockKind::dense, depth, 3 * filters, 3, 1},
                                   {BlockKind::separable, depth, 4 * filters, 5, 2},
                                   {BlockKind::inverted, depth, 3 * filters + 1, 3, 2}}},
                       task);
}

/// With Swish for ReLU and average pools for max pools, the loss has a derivative everywhere.
Graph without_kinks(const Graph& graph) {
  return graph.edited([](int, Layer& layer) {
    if (layer.kind == LayerKind::activation) layer.activation = Activation::swish;
    if (layer.kind == LayerKind::max_pool) layer.kind = LayerKind::average_pool;
  });
}

void write_gradients(const std::vector<std::string>& arguments) {
  const auto number = [&](int i) { return std::stoi(arguments.at(i)); };
  const int batch = number(4), side = number(5);
  if (arguments.at(1) == "lstm" || arguments[1].find("recurrent") != std::string::npos) {
    const Graph graph =
        arguments[1] == "lstm"
            ? lstm_model(number(2), number(3))
            : highway_model(std::get<HighwayCell>(parse_genotype(arguments[1])), number(2), number(3));
    ParameterStore store(stand_in_weights(graph, Random(number(6))));
    return write_file(arguments.at(7),
                      to_safetensors(test::language_gradients(graph, store, batch, side, Random(number(6)))));
  }
  const CellSize size{number(2), number(3)};
  const Task task{{side, side, 3}, 10};
  Graph graph = arguments[1] == "compact" ? every_block(size, task)
                : arguments[1] == "ported"
                    ? test::ported_network(task, size.filters, Random(number(6)))
                    : build_cell_network(std::get<Genotype>(parse_genotype(arguments[1])), size, task,
                                         Purpose::training);
  if (arguments.back() == "smooth") graph = without_kinks(graph);

  Random random(number(6));
  ParameterStore store(random.fork("weights"));
  for (const ParameterSpec& spec :
       graph.parameters()) {  // gains of one and biases of zero would hide mistakes
    if (spec.role != Role::weight)
      store.get(spec).value().accumulate(Tensor::uniform(spec.shape, 0.3F, random.fork(spec.name)));
  }
  TensorFile file{store.values_for(graph), {{"graph", to_text(graph_to_json(graph))}}};
  std::vector<int> labels(batch);
  for (int& label : labels) label = random.below(10);
  file.metadata["labels"] = to_text(labels);
  file.tensors["images"] = Tensor::uniform({batch, side, side, 3}, 2, random.fork("images"));

  const ForwardOptions options{.mode = Mode::shared, .auxiliary = true, .random = random.fork("dropout")};
  for (int index = 0; index < graph.size(); ++index) {
    if (graph[index].kind == LayerKind::dropout)
      file.tensors["factors of " + std::to_string(index)] = dropout_mask(
          {batch, graph[index].shape.height, graph[index].shape.width, graph[index].shape.channels},
          graph[index].probability, options.random.fork(index));
  }
  const std::vector<Variable> logits = forward(graph, store, Variable(file.tensors["images"]), options);
  Variable loss = cross_entropy(logits[0], labels, 0.1F);
  if (logits.size() > 1) loss = loss + cross_entropy(logits[1], labels, 0.1F) * 0.4F;
  loss.backward();
  file.tensors["loss"] = loss.value();
  for (const auto& [name, parameter] : store.all()) {
    if (parameter.gradient()) file.tensors["gradient of " + name] = parameter.gradient();
  }
  write_file(arguments.at(7), to_safetensors(file));
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try {
  snug::write_gradients({argv, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
