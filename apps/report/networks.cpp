#include <fmt/format.h>

#include <snug/apps/report/diagram.hpp>
#include <snug/apps/report/networks.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/models/genotype.hpp>

namespace snug {
namespace {

/// Leaves the box of the cell's mean last.
void add_highway(std::vector<Box>& boxes, const HighwayCell& cell, const std::vector<int>& inputs) {
  const int first = static_cast<int>(boxes.size());
  for (int index = 0; const auto& [activation, source] : cell.nodes) {
    boxes.push_back({fmt::format("{}: {}", index++, node_activation_names.at(static_cast<int>(activation))),
                     Box::weights, source < 0 ? inputs : std::vector{first + source}});
  }
  boxes.push_back({"mean: the next state", Box::joins});
  for (const int node : cell.outputs) boxes.back().inputs.push_back(first + node);
}

}  // namespace

std::string describe(const Layer& layer) {
  if (layer.kind == LayerKind::activation) return name_of(layer.activation);
  std::string text = name_of(layer.kind);
  const Window& window = layer.window;
  if (layer.kind == LayerKind::convolution || window != Window{})
    text += fmt::format(" {}x{}", window.size.rows, window.size.columns);
  if (window.stride != Extent{})
    text += fmt::format("/{}", std::max(window.stride.rows, window.stride.columns));
  return window.dilation > 1 ? text + " dilated" : text;
}

std::string draw_network(const Graph& graph) {
  const std::vector<std::vector<int>> readers = graph.readers();
  std::vector<Box> boxes;
  std::vector<int> box_of;
  for (const Layer& layer : graph.layers()) {
    std::vector<int> inputs;
    for (const int input : layer.inputs) inputs.push_back(box_of[input]);
    const bool follows = layer.kind == LayerKind::batch_norm || layer.kind == LayerKind::activation;
    if (follows && readers[layer.inputs[0]].size() == 1) {
      boxes[inputs[0]].text += ", " + (layer.kind == LayerKind::batch_norm ? "norm" : describe(layer));
      box_of.push_back(inputs[0]);
      continue;
    }
    if (layer.kind == LayerKind::highway) {
      add_highway(boxes, layer.cell, inputs);
    } else {
      std::string text = inputs.empty() && !layer.name.empty() ? layer.name : describe(layer);
      if (text.starts_with("convolution")) text.erase(4, 7);
      const auto [height, width, channels] = layer.shape;
      if (layer.shape != (inputs.empty() ? MapShape{} : graph.input_shape(layer)))
        text += layer.shape.pixels() > 1 ? fmt::format(" [{}x{}x{}]", height, width, channels)
                                         : fmt::format(" [{}]", channels);
      boxes.push_back({text,
                       !graph.parameters(layer).empty() ? Box::weights
                       : inputs.size() > 1              ? Box::joins
                                                        : Box::plain,
                       inputs});
    }
    box_of.push_back(static_cast<int>(boxes.size()) - 1);
  }
  return draw_diagram(boxes, "the network's layers");
}

std::string draw_cell(const Cell& cell) {
  std::vector<Box> boxes{{"two cells back"}, {"previous cell"}};
  const auto box_of = [](int node) { return node < 2 ? node : 3 * node - 2; };  // each block has three boxes
  for (const auto& block : cell.blocks) {
    const int first = static_cast<int>(boxes.size());
    for (const auto& [operation, input] : block) {
      const std::string name(cell_operation_names[static_cast<int>(operation)]);
      boxes.push_back(
          {name, name.find("conv") == std::string::npos ? Box::plain : Box::weights, {box_of(input)}});
    }
    boxes.push_back({"add", Box::joins, {first, first + 1}});
  }
  boxes.push_back({"concatenate", Box::joins});
  for (const int node : cell.outputs) boxes.back().inputs.push_back(box_of(node));
  return draw_diagram(boxes, "a cell's operations");
}

}  // namespace snug
