#include <algorithm>
#include <sstream>

#include <snug/nn/graph/builder.hpp>
#include <snug/nn/graph/compact.hpp>

namespace snug {
namespace {

/// Scales each channel by a gate that is computed from the means of all of them.
int squeeze_and_excite(GraphBuilder& net, int x, const std::string& name) {
  constexpr int reduction = 4, min_hidden = 4;
  const int channels = net.shape(x).channels;
  const int hidden = net.relu(
      net.linear(net.global_average(x), name + ".squeeze", std::max(min_hidden, channels / reduction)));
  return net.multiply(
      x, net.activation(net.linear(hidden, name + ".excite", channels), Activation::hard_sigmoid));
}

int append_block(GraphBuilder& net, int x, const std::string& name, const Stage& stage, int stride,
                 const CompactNetwork& network) {
  const bool inverted = stage.block == BlockKind::inverted, pooled = stage.block == BlockKind::pooled,
             pools = pooled && stride > 1;
  const Window window = Window::square(pools                             ? 5
                                       : stage.block == BlockKind::dense ? 3
                                                                         : stage.kernel,
                                       stride);
  int y = x;
  if (inverted)
    y = net.activation(net.normalised(y, name + ".wide", stage.expansion * net.shape(x).channels),
                       network.activation);
  if (stage.block != BlockKind::dense) y = net.depthwise(y, name + ".depthwise", window);
  if (pools) y = net.concatenate({y, net.max_pool(x, Window::square(3, stride))});
  if (inverted) y = net.activation(net.batch_norm(y, name + ".depthwise.norm"), network.activation);
  if (inverted && stage.excites) y = squeeze_and_excite(net, y, name);
  y = net.convolution(y, name + ".mix", stage.width, stage.block == BlockKind::dense ? window : Window{});
  const bool residual = network.residuals && stride == 1 && net.shape(y) == net.shape(x);

  y = net.batch_norm(y, name + ".mix.norm");
  const bool skips_activation = pooled && net.graph[x].kind == LayerKind::activation;
  if (residual) y = net.add(skips_activation ? net.graph[x].inputs[0] : x, y);
  return inverted ? y : net.activation(y, network.activation);
}

}  // namespace

Graph build_compact(const CompactNetwork& network, const Task& task) {
  GraphBuilder net;
  int x = net.input(at_resolution(task.input, network.resolution));
  x = net.activation(net.normalised(x, "stem", network.stem_width, Window::square(3, network.stem_stride)),
                     network.activation);
  std::string name;
  for (int index = 0; const Stage& stage : network.stages) {
    name = "stage" + std::to_string(index++) + "." + block_names[static_cast<int>(stage.block)];
    for (int block = 0; block < stage.depth; ++block)
      x = append_block(net, x, name + std::to_string(block), stage, block == 0 ? stage.stride : 1, network);
    if (stage.excites && stage.block != BlockKind::inverted) x = squeeze_and_excite(net, x, name);
  }
  if (network.head_width > 0)
    x = net.activation(net.normalised(x, "head", network.head_width), network.activation);
  net.graph.add_output(net.linear(net.global_average(x), name + ".classifier", task.classes));
  return std::move(net.graph);
}

std::string to_string(const CompactNetwork& network) {
  const auto strided = [](int width, int stride) {
    return std::to_string(width) + (stride > 1 ? "/" + std::to_string(stride) : "");
  };
  std::ostringstream out;
  out << network.resolution << " px, stem " << strided(network.stem_width, network.stem_stride);
  for (const Stage& stage : network.stages) {
    const int kernel = stage.block == BlockKind::dense ? 3 : stage.kernel;
    out << ", " << stage.depth << ' ' << block_names[static_cast<int>(stage.block)] << ' ' << kernel << 'x'
        << kernel << " of " << strided(stage.width, stage.stride);
    if (stage.block == BlockKind::inverted && stage.expansion != usual_expansion)
      out << " x" << stage.expansion;
    if (stage.excites) out << " +se";
  }
  if (network.head_width > 0) out << ", head " << network.head_width;
  out << ", " << name_of(network.activation);
  return out.str();
}

}  // namespace snug
