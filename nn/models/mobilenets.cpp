#include <algorithm>

#include <snug/nn/graph/builder.hpp>
#include <snug/nn/models/mobilenets.hpp>

namespace snug {
namespace {

struct Separable {
  int channels, stride = 1;
};

std::vector<Separable> layers_of(MobileNet kind) {
  switch (kind) {
    case MobileNet::v1:
      return {{64},  {128, 2}, {128}, {256, 2}, {256},     {512, 2}, {512},
              {512}, {512},    {512}, {512},    {1024, 2}, {1024}};
    case MobileNet::separable:
      return {{32},  {64, 2}, {128}, {128, 2}, {256},    {256, 2}, {512},
              {512}, {512},   {512}, {512},    {512, 2}, {1024}};
    default: return {{32}, {64, 2}, {128}, {128, 2}, {256}, {256, 2}, {512, 2}, {728}};
  }
}

}  // namespace

Graph mobilenet(MobileNet kind, double width, const Task& task) {
  const auto scaled = [&](int channels) { return std::max(1, static_cast<int>(channels * width + 1e-9)); };
  const Activation activation = kind == MobileNet::ultra_thin ? Activation::swish : Activation::relu;
  GraphBuilder net;
  int x = net.activation(net.normalised(net.input(task.input), "stem", scaled(32), Window::square(3, 2)),
                         activation);
  for (int number = 1; const auto [channels, stride] : layers_of(kind)) {
    const std::string name = "separable" + std::to_string(number++);
    x = net.depthwise(x, name + ".depthwise", Window::square(3, stride));
    if (kind == MobileNet::v1) x = net.relu(net.batch_norm(x, name + ".depthwise.norm"));
    x = net.activation(net.normalised(x, name + ".pointwise", scaled(channels)), activation);
  }
  net.graph.add_output(net.linear(net.global_average(x), "classifier", task.classes));
  return std::move(net.graph);
}

}  // namespace snug
