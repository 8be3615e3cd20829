#pragma once

#include <snug/nn/graph/graph.hpp>

namespace snug {

/// Shorthand for appending layers. Each call takes and returns layer indices.
struct GraphBuilder {
  Graph graph;

  const MapShape& shape(int x) const { return graph[x].shape; }

  int input(const MapShape& of, const char* name = "input") {
    return graph.append({.kind = LayerKind::input, .name = name, .shape = of});
  }

  int convolution(int x, const std::string& name, int channels, const Window& window = {},
                  std::vector<Source> sources = {}, bool bias = false) {
    return graph.append({.kind = LayerKind::convolution,
                         .name = name,
                         .inputs = {x},
                         .shape = {1, 1, channels},
                         .window = window,
                         .bias = bias,
                         .sources = std::move(sources)});
  }

  int depthwise(int x, const std::string& name, const Window& window) {
    return graph.append({.kind = LayerKind::depthwise, .name = name, .inputs = {x}, .window = window});
  }

  int linear(int x, const std::string& name, int channels, std::vector<Source> sources = {}) {
    return graph.append({.kind = LayerKind::linear,
                         .name = name,
                         .inputs = {x},
                         .shape = {1, 1, channels},
                         .bias = true,
                         .sources = std::move(sources)});
  }

  /// `gain` is what the learnt scale starts at.
  int batch_norm(int x, const std::string& name, float gain = 1, float epsilon = batch_norm_epsilon) {
    return graph.append(
        {.kind = LayerKind::batch_norm, .name = name, .inputs = {x}, .factor = gain, .epsilon = epsilon});
  }
  /// A convolution and its batch norm.
  int normalised(int x, const std::string& name, int channels, const Window& window = {},
                 std::vector<Source> sources = {}) {
    return batch_norm(convolution(x, name, channels, window, std::move(sources)), name + ".norm");
  }

  int activation(int x, Activation kind) {
    return graph.append({.kind = LayerKind::activation, .inputs = {x}, .activation = kind});
  }
  int relu(int x) { return activation(x, Activation::relu); }
  int max_pool(int x, const Window& window) {
    return graph.append({.kind = LayerKind::max_pool, .inputs = {x}, .window = window});
  }
  int average_pool(int x, const Window& window) {
    return graph.append({.kind = LayerKind::average_pool, .inputs = {x}, .window = window});
  }
  int global_average(int x) { return graph.append({LayerKind::global_average, {}, {x}}); }
  /// To a vector in the order height, width, channel. PyTorch's order is channel, height, width.
  int flatten(int x) { return graph.append({LayerKind::flatten, {}, {x}}); }
  int drop_path(int x) { return graph.append({LayerKind::drop_path, {}, {x}}); }
  int dropout(int x, float probability) {
    return graph.append({.kind = LayerKind::dropout, .inputs = {x}, .probability = probability});
  }
  int add(int a, int b) { return graph.append({LayerKind::add, {}, {a, b}}); }

  /// `gate` has the shape of `x`, or is 1x1xC and scales each channel, as in squeeze-and-excitation.
  int multiply(int x, int gate) { return graph.append({LayerKind::multiply, {}, {x, gate}}); }
  int scale(int x, float factor) {
    return graph.append({.kind = LayerKind::scale, .inputs = {x}, .factor = factor});
  }
  int concatenate(const std::vector<int>& parts) {
    return parts.size() == 1 ? parts[0] : graph.append({LayerKind::concatenate, {}, parts});
  }
};

}  // namespace snug
