#include <algorithm>

#include <snug/nas/spaces/recurrent_space.hpp>
#include <snug/nn/models/genotype.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

RecurrentSpace::RecurrentSpace(RecurrentSpaceSettings settings) : settings_(std::move(settings)) {
  const int fewest = settings_.fewest_nodes, most = settings_.most_nodes;
  if (fewest < 2 || fewest > most || most > HighwayCell::most_nodes)
    fail<InputError>("a cell's range of nodes must lie within 2 to ", HighwayCell::most_nodes, ", got ",
                     fewest, " to ", most);
  if (settings_.hidden.empty() || !std::ranges::is_sorted(settings_.hidden))
    fail<InputError>("the hidden sizes must be in ascending order");

  declare({"hidden", "hidden", numbered(settings_.hidden)});
  const int count = declare({"nodes", "nodes", numbered(fewest, most)});
  const std::vector<std::string> activations(node_activation_names.begin(), node_activation_names.end());
  std::vector<int> anchors{-1};
  for (int node = 1; node < most; ++node) {
    const std::string name = "node" + std::to_string(node);
    const int needed = std::max(0, node + 1 - fewest);
    declare({name + ".input", "input", numbered(0, node - 1), anchors, count, needed});
    anchors.push_back(declare({name + ".activation", "activation", activations, {}, count, needed}));
  }
}

HighwayCell RecurrentSpace::cell(const Architecture& architecture) const {
  HighwayCell result{{HighwayNode{}}};
  for (std::size_t at = 2; result.size() < settings_.fewest_nodes + architecture.choices.at(1); at += 2)
    result.nodes.push_back(
        {static_cast<Activation>(architecture.choices.at(at + 1)), architecture.choices[at]});
  result.outputs = result.loose_ends();
  return result;
}

Graph RecurrentSpace::build(const Architecture& architecture, const Task& task, Purpose purpose) const {
  const Graph graph = highway_model(cell(architecture), hidden(architecture), task.classes);
  return purpose == Purpose::inference && settings_.costs_cell_alone ? cell_alone(graph) : graph;
}

std::vector<Graph> RecurrentSpace::envelope(const Task& task) const {
  return {build(largest(), task, Purpose::proxy)};
}

std::string RecurrentSpace::describe(const Architecture& architecture) const {
  return to_string(cell(architecture));
}

}  // namespace snug
