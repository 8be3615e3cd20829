#include <algorithm>

#include <snug/nn/models/recurrent.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

Graph language_model(LayerKind kind, const HighwayCell& cell, int hidden, int vocabulary,
                     const EmbeddingSize& embedding) {
  const int words = std::min(embedding.words.value_or(vocabulary), vocabulary),
            width = embedding.width.value_or(hidden);
  if (hidden < 1 || hidden > max_hidden)
    fail<InputError>("a cell has 1 to ", max_hidden, " hidden units, got ", hidden);
  if (width < 1 || width > max_hidden)
    fail<InputError>("an embedding has a width of 1 to ", max_hidden, ", got ", width);
  GraphBuilder net;
  const int word = net.graph.append(
      {.kind = LayerKind::input, .name = "word", .entries = words < vocabulary ? vocabulary : 0});
  const int x = net.graph.append({.kind = LayerKind::embedding,
                                  .name = "words",
                                  .inputs = {word},
                                  .shape = {1, 1, width},
                                  .entries = words});
  const int state =
      append_cell(net, {.kind = kind, .name = "cell", .shape = {1, 1, hidden}, .cell = cell}, x);
  net.graph.add_output(
      net.linear(width == hidden ? state : net.linear(state, "projection", width), "words", words));
  return std::move(net.graph);
}

class Expansion : GraphBuilder {
 public:
  Graph of(const Graph& source) {
    std::vector<int> moved_to, memory(source.size());
    for (Layer layer : source.layers()) {
      const int first = layer.inputs.empty() ? 0 : layer.inputs[0];
      for (int& input : layer.inputs) input = moved_to[input];
      moved_to.push_back(layer.kind == LayerKind::highway       ? highway(layer)
                         : layer.kind == LayerKind::lstm        ? lstm(layer, memory[moved_to.size()])
                         : layer.kind == LayerKind::lstm_memory ? memory[first]
                                                                : graph.append(layer));
    }
    for (const int output : source.outputs()) graph.add_output(moved_to[output]);
    for (const StatePair& state : source.states())
      graph.add_state({moved_to[state.input], moved_to[state.output]});
    return std::move(graph);
  }

 private:
  int matrix(int x, const Layer& cell, const std::string& name, bool bias = false) {
    return graph.append({.kind = LayerKind::linear,
                         .name = cell.name + "." + name,
                         .inputs = {x},
                         .shape = cell.shape,
                         .bias = bias});
  }

  int highway(const Layer& layer) {
    std::vector<int> states;
    for (const HighwayNode& node : layer.cell.nodes) {
      const int source = states.empty() ? layer.inputs[1] : states[node.source];
      const auto sum = [&](const std::string& part) {
        const int own = matrix(source, layer, "node" + std::to_string(states.size()) + part);
        return states.empty() ? add(own, matrix(layer.inputs[0], layer, "input" + part)) : own;
      };
      const int gate = activation(sum(".gate"), Activation::sigmoid);
      const int candidate = activation(sum(".candidate"), node.activation);
      states.push_back(add(source, multiply(gate, add(candidate, scale(source, -1)))));
    }
    const std::vector<int>& outputs = layer.cell.outputs;
    int total = states[outputs[0]];
    for (std::size_t i = 1; i < outputs.size(); ++i) total = add(total, states[outputs[i]]);
    return outputs.size() == 1 ? total : scale(total, 1 / static_cast<float>(outputs.size()));
  }

  int lstm(const Layer& layer, int& memory) {
    std::vector<int> gates;
    for (const std::string name : lstm_gate_names) {
      const int from_input = matrix(layer.inputs[0], layer, "input." + name, true);
      const int sum = add(from_input, matrix(layer.inputs[1], layer, "hidden." + name));
      gates.push_back(activation(sum, gates.size() == 2 ? Activation::tanh : Activation::sigmoid));
    }
    const int kept = multiply(gates[1], layer.inputs[2]);
    memory = add(kept, multiply(gates[0], gates[2]));
    return multiply(gates[3], activation(memory, Activation::tanh));
  }
};

}  // namespace

int append_cell(GraphBuilder& net, Layer cell, int x) {
  cell.inputs = {x, net.input(cell.shape, "hidden")};
  if (cell.kind == LayerKind::lstm) cell.inputs.push_back(net.input(cell.shape, "memory"));
  const int hidden = net.graph.append(cell);
  net.graph.add_state({cell.inputs[1], hidden});
  if (cell.kind == LayerKind::lstm)
    net.graph.add_state({cell.inputs[2], net.graph.append({LayerKind::lstm_memory, {}, {hidden}})});
  return hidden;
}

Graph highway_model(const HighwayCell& cell, int hidden, int vocabulary, const EmbeddingSize& embedding) {
  return language_model(LayerKind::highway, cell, hidden, vocabulary, embedding);
}

Graph lstm_model(int hidden, int vocabulary, const EmbeddingSize& embedding) {
  return language_model(LayerKind::lstm, {}, hidden, vocabulary, embedding);
}

const Layer* recurrent_cell(const Graph& graph) {
  const auto found = std::ranges::find_if(graph.layers(), [](const Layer& layer) {
    return layer.kind == LayerKind::highway || layer.kind == LayerKind::lstm;
  });
  return found == graph.layers().end() ? nullptr : &*found;
}

void require_language_model(const Graph& graph) {
  const Layer* cell = recurrent_cell(graph);
  if (!cell || !graph.task().text ||
      graph.with_type(ElementType::float32) !=
          language_model(cell->kind, cell->cell, cell->shape.channels, graph.task().classes,
                         {embedding_of(graph).entries, embedding_of(graph).shape.channels}))
    fail("the graph is not an embedding, one recurrent cell and a tied decoder");
}

Graph cell_alone(const Graph& graph) {
  require_language_model(graph);
  const Graph in_float = graph.with_type(ElementType::float32);
  GraphBuilder net;
  net.graph.add_output(append_cell(net, *recurrent_cell(in_float), net.input(embedding_of(graph).shape)));
  return net.graph.with_type(graph.type());
}

Graph expand_cells(const Graph& graph) {
  if (!recurrent_cell(graph)) return graph;
  return Expansion().of(graph.with_type(ElementType::float32)).with_type(graph.type());
}

}  // namespace snug
