// Networks such as users search for, drawn from a seed. The tests and bench/latency.cpp share them.
#pragma once

#include <algorithm>
#include <cmath>

#include <snug/nas/feasibility.hpp>
#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/spaces/recurrent_space.hpp>
#include <snug/nn/graph/builder.hpp>
#include <snug/nn/models/recurrent.hpp>

namespace snug::test {

/// From the compact space, scaled to a random budget.
inline Graph random_stages(const Task& task, Random& random) {
  const Objective budget{host_device(), {{resources::macs(), 3e5 * std::pow(40, random.uniform())}}};
  const CompactSpace space(compact_space_around(budget, task, {task.input.height}));
  return space.build(fill_budget({space, task, budget}, space.uniform(random)), task, Purpose::inference);
}

/// Even seeds give cell networks, odd ones stages.
inline Graph random_network(int seed) {
  Random random = Random(seed).fork("network");
  const int side = seed % 2 == 0 ? random.between(20, 40) : random.between(24, 96);
  const Task task{{side, side, random.chance(0.3F) ? 1 : 3}, random.between(2, 100)};
  if (seed % 2 == 1) return random_stages(task, random);
  const CellSpace space({.size = {random.between(1, 4), random.between(6, 40)}});
  return space.build(space.uniform(random), task, Purpose::inference);
}

/// An LSTM or a highway cell of up to these sizes.
inline Graph random_language_model(Random& random, int hidden, int words) {
  hidden = random.between(hidden / 10, hidden);
  words = random.between(words / 10, words);
  if (random.chance(0.25F)) return lstm_model(hidden, words);
  const RecurrentSpace space({2, 12, {hidden}});
  return space.build(space.uniform(random), Task::words(words), Purpose::inference);
}

/// Any layer on any earlier one, to meet every case of fusion.
inline Graph tangle(Random random, int input_channels = 0, int most_layers = 14) {
  GraphBuilder net;
  const auto channels = [&] { return random.chance(0.2F) ? random.between(15, 70) : random.between(1, 9); };
  int x = net.input(
      {random.between(1, 19), random.between(1, 19), input_channels > 0 ? input_channels : channels()});
  for (int count = random.between(1, most_layers); count > 0; --count) {
    const std::string name = std::to_string(count);
    const auto earlier = [&](bool same_channels) {
      for (int other = random.below(net.graph.size());; ++other) {
        const MapShape &a = net.shape(x), &b = net.shape(other);
        if (a.height == b.height && a.width == b.width && (!same_channels || a == b)) return other;
      }
    };
    Window window = Window::square(random.between(1, 7), random.chance(0.7F) ? 1 : random.between(2, 3));
    if (random.chance(0.1F)) window.size.rows = 1;
    if (random.chance(0.2F) && window.size.columns <= std::min(net.shape(x).height, net.shape(x).width))
      window.padding = Padding::valid;
    const Window dilated{window.size, window.stride, random.chance(0.2F) ? 2 : 1};
    const Window small = Window::square(random.between(1, 3), window.stride.rows, dilated.dilation,
                                        random.chance(0.3F) ? Padding::shifted : Padding::same);
    switch (random.below(14)) {
      case 0: x = net.convolution(x, name, channels(), small, {}, random.chance(0.5F)); break;
      case 1: x = net.convolution(x, name, net.shape(x).channels); break;
      case 2: x = net.depthwise(x, name, random.chance(0.5F) ? window : dilated); break;
      case 3: x = net.convolution(net.depthwise(x, name + "d", dilated), name, channels()); break;
      case 4:
      case 5: x = net.batch_norm(x, name); break;
      case 6: x = net.relu(x); break;
      case 7: x = net.activation(x, static_cast<Activation>(random.below(5))); break;
      case 8: x = net.max_pool(x, window); break;
      case 9: x = net.average_pool(x, window); break;
      case 10: x = net.add(earlier(true), x); break;
      case 11: x = net.graph.append({LayerKind::add, "", {x, earlier(true), earlier(true)}}); break;
      case 12: x = net.concatenate({earlier(false), x}); break;
      default:
        x = count > 2 ? net.concatenate({x, net.relu(earlier(false))})
                      : net.linear(net.global_average(x), name, channels());
    }
  }
  net.graph.add_output(x);
  return std::move(net.graph);
}

}  // namespace snug::test
