#include <algorithm>

#include <snug/tensor/error.hpp>
#include <snug/tensor/highway_cell.hpp>

namespace snug {

std::vector<int> HighwayCell::loose_ends() const {
  std::vector<int> ends;
  for (int node = 0; node < size(); ++node) {
    std::erase(ends, nodes[node].source);
    ends.push_back(node);
  }
  return ends;
}

void HighwayCell::validate() const {
  if (nodes.empty() || size() > max_nodes || nodes[0] != HighwayNode{})
    fail("a highway cell has 1 to ", max_nodes, " nodes, of which the first is tanh on the previous state");
  for (int node = 1; node < size(); ++node) {
    const auto [activation, source] = nodes[node];
    if (source < 0 || source >= node)
      fail("node ", node, " reads node ", source, ", which does not come before it");
    if (std::ranges::count(highway_activations, activation) == 0)
      fail("node ", node, " of a highway cell cannot be ", name_of(activation));
  }
  if (outputs.empty()) fail("a highway cell needs an output node");
  for (const int node : outputs) {
    if (node < 0 || node >= size() || std::ranges::count(outputs, node) > 1)
      fail("output node ", node, " is named twice or is not one of 0 to ", size() - 1);
  }
}

}  // namespace snug
