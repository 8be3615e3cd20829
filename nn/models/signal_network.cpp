#include <cmath>

#include <snug/nn/models/genotype.hpp>
#include <snug/nn/models/recurrent.hpp>
#include <snug/nn/models/signal_network.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// A network that begins at a front end.
struct SignalBuilder : GraphBuilder {
  int features(const FrontEnd& front_end, const MapShape& view) {
    Layer layer{.kind = LayerKind::input, .name = "input", .shape = view};
    layer.framing.front_end = front_end;
    return graph.append(std::move(layer));
  }

  /// A convolution, batch norm and ReLU, with a residual connection where the shape allows one.
  int block(int x, const std::string& name, int channels, const Window& window, bool separable) {
    const int y = separable ? normalised(depthwise(x, name + ".depthwise", window), name, channels)
                            : normalised(x, name, channels, window);
    return relu(shape(y) == shape(x) && x > 0 ? add(x, y) : y);
  }

  /// `size` frames along time, whichever way that runs. With `may_halve`, it has a stride of 2 where there
  /// are more than `enough` frames.
  Window along_time(int x, int size, bool may_halve, int enough) const {
    const int stride = may_halve && shape(x).pixels() > enough ? 2 : 1;
    return graph[0].shape.height > 1 ? Window{{size, 1}, {stride, 1}} : Window{{1, size}, {1, stride}};
  }

  Graph ending_in(int vector, int classes) {
    graph.add_output(linear(vector, "classifier", classes));
    return std::move(graph);
  }
};

int in_fours(double width) { return 4 * std::max(1, static_cast<int>(std::lround(width / 4))); }

/// From frames x bands to fewer frames x 1 x `network.width`.
int append_maps(SignalBuilder& net, int x, const SignalNetwork& network) {
  constexpr int most_bands_left = 6, enough_frames = 24;
  constexpr double growth = 1.5;
  for (int index = 0; index == 0 || net.shape(x).width > most_bands_left; ++index) {
    const Window window{.size = {3, 3}, .stride = {net.shape(x).height > enough_frames ? 2 : 1, 2}};
    x = net.block(x, "map" + std::to_string(index), in_fours(network.map_width * std::pow(growth, index)),
                  window, index > 0 && network.separable_maps);
  }
  // Each band that is left has weights of its own, so the network knows high from low.
  return net.block(x, "bands", network.width, {.size = {1, net.shape(x).width}, .padding = Padding::valid},
                   false);
}

Graph convolutional_network(const SignalNetwork& network, int classes) {
  constexpr int enough_frames = 32, fewest_frames = 5;
  const FrontEnd& front_end = network.front_end;
  SignalBuilder net;
  int x =
      net.features(front_end, network.has_maps() ? front_end.window()
                                                 : MapShape{1, front_end.frames, front_end.frame_bytes()});
  x = network.has_maps()
          ? append_maps(net, x, network)
          : net.block(x, "stem", network.width,
                      net.along_time(x, front_end.bands > 0 ? 3 : network.kernel, true, enough_frames),
                      false);
  for (int stage = 0; stage < network.stages; ++stage) {
    const int width = in_fours(network.width * std::pow(4.0 / 3, stage + 1));
    for (int index = 0; index < network.depth; ++index) {
      const Window window = net.along_time(x, network.kernel, index == 0, fewest_frames);
      x = net.block(x, "stage" + std::to_string(stage) + ".block" + std::to_string(index), width, window,
                    network.separable);
    }
  }
  return net.ending_in(net.global_average(x), classes);
}

/// Fewer steps are quicker, and easier to remember across.
int frames_per_step(const FrontEnd& front_end) {
  constexpr int enough_steps = 24, most_inputs = 96;
  int best = 1;
  for (int count = 2;
       count * enough_steps <= front_end.frames && count * front_end.frame_bytes() <= most_inputs; ++count) {
    if (front_end.frames % count == 0) best = count;
  }
  return best;
}

Graph recurrent_network(const FrontEnd& front_end, int inputs, const Layer& cell, int classes) {
  SignalBuilder net;
  const int x = net.features(front_end, {1, 1, inputs});
  return net.ending_in(
      append_cell(net, {.kind = cell.kind, .name = "cell", .shape = cell.shape, .cell = cell.cell}, x),
      classes);
}

}  // namespace

Graph build_signal_network(const SignalNetwork& network, int classes) {
  if (!network.is_recurrent()) return convolutional_network(network, classes);
  Layer cell{.kind = LayerKind::lstm, .shape = {1, 1, network.width}};
  if (network.family == SignalFamily::highway) cell.kind = LayerKind::highway, cell.cell = network.cell;
  return recurrent_network(
      network.front_end, frames_per_step(network.front_end) * network.front_end.frame_bytes(), cell, classes);
}

std::string to_string(const SignalNetwork& network) {
  const FrontEnd& front_end = network.front_end;
  const auto kind = [](bool separable) { return separable ? "separable " : "dense "; };
  std::ostringstream out;
  out << front_end.frames << " frames";
  if (front_end.bands > 0) out << " of " << front_end.bands << " bands";
  if (front_end.is_sound()) out << " at " << front_end.rate << " Hz";
  if (network.is_recurrent()) {
    out << ", " << (network.family == SignalFamily::lstm ? "lstm" : to_string(network.cell)) << " of "
        << network.width;
    return out.str();
  }
  if (network.has_maps()) out << ", " << kind(network.separable_maps) << "3x3 from " << network.map_width;
  out << ", " << network.stages << " stages of " << network.depth << ' ' << kind(network.separable)
      << network.kernel << "x1 from " << network.width;
  return out.str();
}

Graph ds_cnn(const FrontEnd& front_end, int classes) {
  constexpr int width = 64, blocks = 4;
  SignalBuilder net;
  int x = net.block(net.features(front_end, front_end.window()), "stem", width, {{10, 4}, {2, 2}}, false);
  for (int index = 0; index < blocks; ++index) {
    const std::string name = "block" + std::to_string(index);
    x = net.relu(
        net.batch_norm(net.depthwise(x, name + ".depthwise", Window::square(3)), name + ".depthwise.norm"));
    x = net.relu(net.normalised(x, name, width));
  }
  return net.ending_in(net.global_average(x), classes);
}

void require_signal_network(const Graph& graph) {
  const Task task = graph.task();
  const FrontEnd& front_end = task.input.framing.front_end.value();
  const Layer* cell = recurrent_cell(graph);
  const std::ptrdiff_t taken = task.input.count(), window = front_end.window().count();
  if (cell ? window % taken != 0 || taken % front_end.frame_bytes() != 0 : taken != window)
    fail<InputError>("the network takes ", task.input, ", but its front end gives ", front_end.window());
  if (cell && graph.with_type(ElementType::float32) !=
                  recurrent_network(front_end, task.input.channels, *cell, task.classes))
    fail<InputError>("the graph is not one recurrent cell and a linear layer");
}

}  // namespace snug
