#include <algorithm>
#include <utility>

#include <snug/nn/graph/builder.hpp>
#include <snug/nn/models/cells.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// A cell's output, and the blocks that it is made of if their weights are to be kept apart.
struct CellOutput {
  int layer;
  std::vector<int> parts;
  std::vector<Source> sources;
};

class CellNetwork : GraphBuilder {
 public:
  CellNetwork(const Task& task, Purpose purpose) : task_(task), purpose_(purpose) {}

  Graph build(const Genotype& genotype, const CellSize& size) {
    int filters = size.filters, auxiliary = -1;
    CellOutput older{normalised(input(task_.input), "stem", 3 * filters, Window::square(3))}, newer = older;
    for (int position = 0; position < 3 * size.repeats + 2; ++position) {
      const bool reduces = position % (size.repeats + 1) == size.repeats;
      if (reduces) filters *= 2;
      CellOutput output = cell(reduces ? genotype.reduction : genotype.normal,
                               "cell" + std::to_string(position), older, newer, filters, reduces);
      older = std::exchange(newer, std::move(output));
      if (position == 2 * size.repeats + 1 && purpose_ == Purpose::training)
        auxiliary = auxiliary_tower(newer.layer);
    }
    graph.add_output(linear(features(newer), "classifier", task_.classes, newer.sources));
    if (auxiliary >= 0) graph.add_output(auxiliary);
    return std::move(graph);
  }

 private:
  /// A block's mean and spread depend on its operations: a max pool's output is far from zero. A classifier
  /// that candidates share learns only if that is normalised away first.
  int features(const CellOutput& last) {
    if (purpose_ != Purpose::proxy) return global_average(last.layer);
    std::vector<int> parts;
    for (std::size_t i = 0; i < last.parts.size(); ++i) {
      parts.push_back(batch_norm(global_average(last.parts[i]), "features." + last.sources[i].name));
    }
    return concatenate(parts);
  }

  CellOutput cell(const Cell& plan, const std::string& name, const CellOutput& older, const CellOutput& newer,
                  int filters, bool reduces) {
    const bool older_is_larger = shape(older.layer).pixels() > shape(newer.layer).pixels();
    std::vector<int> nodes{older_is_larger
                               ? halve(older.layer, name + ".input0", filters, older.sources)
                               : normalised(relu(older.layer), name + ".input0", filters, {}, older.sources),
                           normalised(relu(newer.layer), name + ".input1", filters, {}, newer.sources)};
    for (const auto& [left, right] : plan.blocks) {
      const std::string block = name + ".node" + std::to_string(nodes.size());
      const int a = edge(left, block + ".left", nodes, reduces),
                b = edge(right, block + ".right", nodes, reduces);
      nodes.push_back(add(a, b));
    }
    CellOutput output{};
    for (const int node : plan.outputs) {
      output.parts.push_back(nodes.at(node));
      if (purpose_ == Purpose::proxy) output.sources.push_back({"node" + std::to_string(node), filters});
    }
    output.layer = concatenate(output.parts);
    return output;
  }

  /// Its name holds the cell, block, slot, input and operation: candidates share weights only if all agree.
  int edge(const Edge& plan, const std::string& slot, const std::vector<int>& nodes, bool reduces) {
    const int x = nodes.at(plan.input);
    std::string name = slot + ".from" + std::to_string(plan.input) + ".";
    name += cell_operation_names[static_cast<int>(plan.operation)];
    const int result = operation(plan.operation, x, name, reduces && plan.input < 2 ? 2 : 1);
    return purpose_ == Purpose::training && result != x ? drop_path(result) : result;
  }

  int operation(CellOperation kind, int x, const std::string& name, int stride) {
    using enum CellOperation;
    const int channels = shape(x).channels;
    const auto twice = [&](int size) {
      return unit(unit(x, name + ".0", Window::square(size, stride)), name + ".1", Window::square(size));
    };
    switch (kind) {
      case identity: return stride == 1 ? x : halve(x, name, channels);
      case relu: return stride == 1 ? GraphBuilder::relu(x) : halve(x, name, channels);
      case average_pool: return GraphBuilder::average_pool(x, Window::square(3, stride));
      case max_pool: return GraphBuilder::max_pool(x, Window::square(3, stride));
      case separable_3: return twice(3);
      case separable_5: return twice(5);
      case separable_7: return twice(7);
      case dilated_3: return unit(x, name, Window::square(3, stride, 2));
      case dilated_5: return unit(x, name, Window::square(5, stride, 2));
      case factorised_7: {
        const int across =
            convolution(GraphBuilder::relu(x), name + ".across", channels, {{1, 7}, {1, stride}});
        return normalised(across, name + ".down", channels, {{7, 1}, {stride, 1}});
      }
    }
    fail("cell: unknown operation");
  }

  int unit(int x, const std::string& name, const Window& window) {
    const int channels = shape(x).channels;
    return normalised(depthwise(relu(x), name + ".depthwise", window), name + ".pointwise", channels);
  }

  /// A factorised reduction: two strided 1x1 convolutions, one pixel apart, side by side. Batch norm is per
  /// channel, so giving each half its own changes nothing and lets it fuse with the convolution.
  int halve(int x, const std::string& name, int channels, const std::vector<Source>& sources = {}) {
    const int activated = relu(x);
    return concatenate({normalised(activated, name + ".even", channels / 2, Window::square(1, 2), sources),
                        normalised(activated, name + ".odd", channels - channels / 2,
                                   Window::square(1, 2, 1, Padding::shifted), sources)});
  }

  /// DARTS's tower takes 8x8 to 2x2 to 1x1. Its windows shrink to fit smaller maps.
  int auxiliary_tower(int x) {
    const auto at_most = [&](int size, int of) {
      return std::min({size, shape(of).height, shape(of).width});
    };
    x = graph.append({.kind = LayerKind::activation,
                      .inputs = {x},
                      .activation = Activation::relu,
                      .training_only = true});
    x = average_pool(x, Window::square(at_most(5, x), 3, 1, Padding::valid));
    x = relu(normalised(x, "auxiliary.narrow", 128));
    x = relu(normalised(x, "auxiliary.wide", 768, Window::square(at_most(2, x), 1, 1, Padding::valid)));
    return linear(global_average(x), "auxiliary.classifier", task_.classes);
  }

  Task task_;
  Purpose purpose_;
};

}  // namespace

std::vector<int> Cell::loose_ends() const {
  std::vector<int> nodes;
  for (int node = 2; const auto& [left, right] : blocks) {
    std::erase(nodes, left.input);
    std::erase(nodes, right.input);
    nodes.push_back(node++);
  }
  return nodes;
}

Graph build_cell_network(const Genotype& genotype, const CellSize& size, const Task& task, Purpose purpose) {
  if (size.repeats < 1 || size.repeats > 100 || size.filters < 2 || size.filters > 4096) {
    fail<InputError>("a cell network has 1 to 100 repeats and 2 to 4096 filters, got ", size.repeats, " and ",
                     size.filters);
  }
  return CellNetwork(task, purpose).build(genotype, size);
}

}  // namespace snug
