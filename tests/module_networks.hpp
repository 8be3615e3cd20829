// Networks written with modules, for the tests, the oracles and the benchmark.
#pragma once

#include <snug/nn/modules.hpp>

namespace snug::test {

/// A module whose `forward` is a function of its input and of its parts, which are named "0", "1" and so on.
class Wired : public nn::Sequential {
 public:
  using Wiring = std::function<nn::Value(const nn::Value& x, nn::Sequential& parts)>;

  Wired(nn::Sequential parts, Wiring wiring) : nn::Sequential(std::move(parts)), wiring_(std::move(wiring)) {}
  nn::Value forward(nn::Value x) override { return wiring_(x, *this); }

 private:
  Wiring wiring_;
};

inline nn::Sequential conv_norm(int inputs, int outputs) {
  return nn::Sequential{nn::Conv2d(inputs, outputs, 3, {.padding = 1, .bias = false}),
                        nn::BatchNorm2d(outputs)};
}

/// Lesson 10's network for Fashion-MNIST, or for smaller pictures.
inline nn::Sequential lesson_module(int side = 28) {
  const auto block = [](int inputs, int outputs) {
    return nn::Sequential{conv_norm(inputs, outputs), nn::ReLU()};
  };
  const auto residual = [](const nn::Value& x, nn::Sequential& parts) { return x + parts[0](x); };
  return nn::Sequential{block(1, 16),
                        nn::MaxPool2d(2),
                        block(16, 32),
                        Wired(nn::Sequential{block(32, 32), nn::Identity()}, residual),
                        nn::MaxPool2d(2),
                        block(32, 64),
                        nn::Flatten(),
                        nn::Dropout(0.2F),
                        nn::Linear((side / 4) * (side / 4) * 64, 10)};
}

/// The same network, built directly as a graph.
inline Graph lesson_graph(int side = 28) {
  GraphBuilder net;
  const auto block = [&](int x, const char* name, int channels) {
    return net.relu(net.normalised(x, name, channels, Window::square(3)));
  };
  const Window pool = Window::square(2, 2);
  int x = block(net.max_pool(block(net.input({side, side, 1}), "a", 16), pool), "b", 32);
  x = block(net.max_pool(net.add(x, block(x, "c", 32)), pool), "d", 64);
  net.graph.add_output(net.linear(net.dropout(net.flatten(x), 0.2F), "e", 10));
  return net.graph;
}

/// A classifier of 12x12 pictures with every traced layer and operation. If `smooth`, it has no kinks, at
/// which rounding could choose another gradient. tests/oracle/compare_modules.py has the smooth one in
/// PyTorch.
inline Wired every_layer(int colours, int classes, bool smooth) {
  nn::Sequential parts{
      nn::Conv2d(colours, 8, 3, {.stride = 2, .padding = 1, .bias = false}),
      nn::BatchNorm2d(8, {.eps = 1e-3F}),
      nn::Conv2d(8, 8, 3, {.padding = 1, .groups = 8}),
      conv_norm(8, 8),
      nn::Sequential{nn::GlobalAvgPool2d(), nn::Conv2d(8, 4, 1), nn::SiLU(), nn::Linear(4, 8)},
      nn::Sequential{nn::Flatten(), nn::Linear(3 * 3 * 16, 12), nn::Tanh(), nn::Linear(12, classes)}};
  if (smooth) parts.append(nn::AvgPool2d(2));
  if (!smooth) parts.append(nn::MaxPool2d(3, {.stride = 2, .padding = 1}));
  return {std::move(parts), [smooth](const nn::Value& images, nn::Sequential& part) {
            const nn::Value x =
                activate(part[1](part[0](images)), smooth ? Activation::swish : Activation::relu6);
            const nn::Value y =
                part[3](activate(part[2](x), smooth ? Activation::tanh : Activation::hard_swish));
            const nn::Value gated =
                y * activate(part[4](y), smooth ? Activation::sigmoid : Activation::hard_sigmoid);
            return part[5](part[6](nn::cat({x + gated * 0.5F, x - y})));
          }};
}

constexpr int unusual_wirings = 8;

/// A classifier of 18x2x3 pictures into three classes, wired as no search space would.
inline Wired unusually_wired(int number) {
  nn::Sequential parts{nn::Conv2d(3, 3, 1),
                       nn::Sequential{nn::Flatten(), nn::Linear(108, 3)},
                       nn::Sequential{nn::Flatten(), nn::Linear(216, 3)},
                       nn::BatchNorm2d(3),
                       nn::GlobalMaxPool2d(),
                       nn::GlobalAvgPool2d()};
  return {std::move(parts), [number](const nn::Value& x, nn::Sequential& part) -> nn::Value {
            const nn::Value y = part[0](x);
            switch (number) {
              case 0: return part[1](y * y + y + y);
              case 1: return part[2](nn::cat({y, y}));
              case 2: return part[2](nn::cat({flatten(x), flatten(tanh(y))}));
              case 3: return sigmoid(part[3](part[1](y))) * -2;
              case 4: return flatten(part[4](y));
              case 5: return part[1](part[5](y) * part[3](x));
              case 6: return flatten(part[5](y - x * 0.5F)) + part[1](swish(x));
              default: return part[1](part[0](tanh(tanh(y))));
            }
          }};
}

}  // namespace snug::test
