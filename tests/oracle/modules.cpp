// snug_module_gradients SEED OUT
// Writes the inputs, outputs and gradients of each operation and module, for compare_modules.py to reproduce.
// snug_module_gradients SEED FOLDER models
// Writes models made from modules, for the interpreters.
#include <cmath>
#include <iostream>

#include "../module_networks.hpp"
#include "../random_models.hpp"

namespace snug::test {
namespace {

using Inputs = const std::vector<Variable>&;

/// Tensors are named "CASE/input N", "CASE/output", "CASE/weighting" and "CASE/gradient N". A module's also
/// "CASE/before NAME", "CASE/after NAME" and "CASE/gradient NAME".
class Recorder {
 public:
  explicit Recorder(Random random) : random_(random) {}

  /// Differentiates a random weighting of `function`'s output, on inputs that are uniform within 4.
  void operation(const std::string& name, const std::vector<Shape>& shapes,
                 const std::function<Variable(Inputs)>& function) {
    std::vector<Variable> inputs;
    inputs.reserve(shapes.size());
    for (const Shape& shape : shapes) inputs.push_back(Variable::trainable(uniform(shape, 4)));
    const Variable output = function(inputs);
    const Tensor weighting = uniform(output.shape(), 1);
    sum(output * Variable(weighting)).backward();
    put(name, "output", output.value());
    put(name, "weighting", weighting);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      put(name, "input " + std::to_string(i), inputs[i].value());
      put(name, "gradient " + std::to_string(i), inputs[i].gradient());
    }
  }

  void module(const std::string& name, nn::Module&& net, const Shape& shape, bool training = true) {
    net.train(training);
    module(name, net, {shape}, [&](Inputs x) { return net(x[0]); });
  }

  void module(const std::string& name, nn::Module& net, const std::vector<Shape>& shapes,
              const std::function<Variable(Inputs)>& function) {
    for (const auto& [key, value] : net.state_dict()) {
      // Gains of one and biases of zero would hide mistakes.
      if (value.shape().rank() == 1) value.accumulate(uniform(value.shape(), 0.3F));
      put(name, "before " + key, value);
    }
    operation(name, shapes, function);
    for (const auto& [key, value] : net.state_dict()) put(name, "after " + key, value);
    for (const auto& [key, parameter] : net.named_parameters())
      put(name, "gradient " + key, parameter.gradient());
  }

  TensorFile file;

 private:
  Tensor uniform(const Shape& shape, float bound) {
    return Tensor::uniform(shape, bound, Random(random_.bits()));
  }
  void put(const std::string& name, const std::string& part, const Tensor& tensor) {
    file.tensors[name + "/" + part] = tensor.clone();
  }

  Random random_;
};

void record_operations(Recorder& record) {
  const Shape cube{3, 4, 19}, row{19};
  record.operation("scalars", {cube},
                   [](Inputs x) { return (2 - -x[0]) * (x[0] + 1) / 3 + 2 / (x[0] - 5) + 3 * (1 + x[0]); });
  record.operation("sqrt", {cube}, [](Inputs x) { return sqrt(x[0] + 5); });
  record.operation("pow", {cube},
                   [](Inputs x) { return pow(x[0], 3) + pow(x[0] + 5, -1.5F) + pow(x[0], 0); });
  record.operation("abs", {cube}, [](Inputs x) { return abs(x[0]); });
  record.operation("clamp", {cube}, [](Inputs x) { return clamp(x[0], -1, 2); });
  record.operation("relu6", {cube}, [](Inputs x) { return relu6(x[0] * 2); });
  record.operation("hard_swish", {cube}, [](Inputs x) { return hard_swish(x[0]); });
  record.operation("hard_sigmoid", {cube}, [](Inputs x) { return hard_sigmoid(x[0]); });
  record.operation("extremes", {cube}, [](Inputs x) { return max(x[0]) * min(x[0]); });
  record.operation("where", {cube, row}, [](Inputs x) { return where(x[0] > x[1], x[0] * 2, x[1]); });
  record.operation("masked softmax", {cube},
                   [](Inputs x) { return softmax(where(x[0] < -2, -INFINITY, x[0])); });
  for (const int axis : {0, 1, 2, -1, -2, -3}) {
    const auto along = [&](const std::string& name,
                           const std::function<Variable(const Variable&)>& function) {
      record.operation(name + " " + std::to_string(axis), {cube}, [&](Inputs x) { return function(x[0]); });
    };
    along("softmax", [=](const Variable& x) { return softmax(x, axis); });
    along("log_softmax", [=](const Variable& x) { return log_softmax(x, axis); });
    along("sum", [=](const Variable& x) { return sum(x, axis); });
    along("mean", [=](const Variable& x) { return mean(x, axis); });
    along("max", [=](const Variable& x) { return max(x, axis); });
    along("min", [=](const Variable& x) { return min(x, axis); });
    along("pad", [=](const Variable& x) { return pad(x, axis, 1, 2, 0.5F); });
    along("unsqueeze", [=](const Variable& x) { return unsqueeze(x, axis); });
    along("flatten", [=](const Variable& x) { return flatten(x, axis); });
    along("narrow", [=](const Variable& x) { return concatenate({narrow(x, axis, 1, 2), x}, axis); });
    along("argmax", [=](const Variable& x) {
      const std::vector<int> indices = argmax(x, axis);
      const int count = static_cast<int>(indices.size());
      return narrow(flatten(x, 0), 0, 0, count) + Variable(Tensor({count}, {indices.begin(), indices.end()}));
    });
  }
  const auto product = [](Inputs x) { return matmul(x[0], x[1]); };
  record.operation("matmul batched", {cube, {3, 19, 5}}, product);
  record.operation("matmul broadcast", {{2, 1, 4, 7}, {3, 7, 5}}, product);
  record.operation("matmul right", {cube, {19, 5}}, product);
  record.operation("matmul left", {{5, 4}, cube}, product);
  record.operation("dropout", {cube}, [](Inputs x) { return dropout(x[0], 0.25F, nn::next_random()); });
  record.operation("mse_loss", {cube, cube}, [](Inputs x) { return mse_loss(x[0], x[1]); });
  record.operation("l1_loss", {cube, cube}, [](Inputs x) { return l1_loss(x[0], x[1]); });
  record.operation("bce", {cube, cube},
                   [](Inputs x) { return binary_cross_entropy(sigmoid(x[0]), sigmoid(x[1])); });
  record.operation("bce with logits", {cube, cube},
                   [](Inputs x) { return binary_cross_entropy_with_logits(x[0] * 30, sigmoid(x[1])); });
}

void record_layers(Recorder& record) {
  using namespace nn;
  const Shape map{5, 10, 7, 6};
  record.module("Conv2d", Conv2d(6, 9, 3), map);
  record.module("Conv2d strided", Conv2d(6, 9, 3, {.stride = 2, .padding = 1}), map);
  record.module("Conv2d dilated", Conv2d(6, 4, 3, {.padding = 3, .dilation = 2, .bias = false}), map);
  record.module("Conv2d even", Conv2d(6, 4, 4, {.stride = 3, .padding = 2}), map);
  record.module("Conv2d depthwise", Conv2d(6, 6, 5, {.stride = 2, .padding = 2, .groups = 6}), map);
  record.module("Linear", nn::Linear(6, 9), {5, 6});
  record.module("Linear of a sequence", nn::Linear(6, 9), {4, 5, 6});
  record.module("Linear of a map", nn::Linear(6, 9, false), map);
  record.module("BatchNorm2d", BatchNorm2d(6, {.eps = 0.1F, .momentum = 0.3F}), map);
  record.module("BatchNorm2d eval", BatchNorm2d(6, {.eps = 0.1F}), map, false);
  record.module("BatchNorm2d of vectors", BatchNorm2d(6), {19, 6});
  record.module("MaxPool2d", MaxPool2d(2), map);
  record.module("MaxPool2d padded", MaxPool2d(3, {.stride = 2, .padding = 1}), map);
  record.module("AvgPool2d", AvgPool2d(2), map);
  record.module("AvgPool2d padded", AvgPool2d(3, {.stride = 2, .padding = 1}), map);
  record.module("GlobalAvgPool2d", GlobalAvgPool2d(), map);
  record.module("GlobalMaxPool2d", GlobalMaxPool2d(), {3, 37, 20, 2});
  record.module("Flatten", Flatten(), map);
  record.module("Dropout", nn::Dropout(0.25F), map);
  record.module("ReLU6", ReLU6(), map);
  record.module("Hardswish", Hardswish(), map);
  record.module("Hardsigmoid", Hardsigmoid(), map);
  record.module("network", every_layer(3, 5, true), {9, 12, 12, 3});
  record.module("network eval", every_layer(3, 5, true), {9, 12, 12, 3}, false);
  const auto mixed = [](const Value& x, Sequential& part) {
    const Value y = part[0](x);
    return part[1](softmax(y, 1)) * sigmoid(y) + x;
  };
  record.module("eager inside", Wired(Sequential{conv_norm(6, 6), conv_norm(6, 6)}, mixed), map);
}

void record_sequences(Recorder& record) {
  nn::Embedding embedding(7, 5);
  record.module("Embedding", embedding, {}, [&](Inputs) { return embedding({3, 0, 6, 3, 3, 1}, {2, 3}); });
  const auto with_state = [](nn::Recurrent& cell) {
    return [&cell](Inputs x) {
      nn::RecurrentOutput result = cell(x[0], {x.begin() + 1, x.end()});
      result.state.push_back(flatten(result.output, 0, 1));
      return concatenate(result.state, 0);
    };
  };
  const Shape sequence{6, 3, 5}, state{3, 18};
  nn::Lstm stack(5, 18, {.layers = 2});
  record.module("Lstm", stack, {sequence, state, state, state, state}, with_state(stack));
  nn::Highway highway(5, 18, 3);
  record.module("Highway", highway, {sequence, state}, with_state(highway));
}

void write_models(Random random, const std::string& folder) {
  const auto write = [&](const std::string& name, Wired net, const ImageSet& pictures) {
    const auto [height, width, channels] = pictures.shape;
    for (int step = 0; step < 30; ++step)  // for the running statistics
      net(Tensor::uniform({8, height, width, channels}, 2, random.fork(step)));
    const Model model =
        nn::to_model(net, pictures, {std::vector<float>(channels, 120), std::vector<float>(channels, 60)});
    save_model(model, folder + "/" + name + "-float32.safetensors");
    save_model(quantised_on_noise(model), folder + "/" + name + "-int8.safetensors");
  };
  write("every-layer", every_layer(3, 3, false), {.shape = {12, 12, 3}, .classes = {"a", "b", "c"}});
  for (int number = 0; number < unusual_wirings; ++number)
    write("unusual-" + std::to_string(number), unusually_wired(number),
          {.shape = {18, 2, 3}, .classes = {"a", "b", "c"}});
}

}  // namespace
}  // namespace snug::test

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const int seed = std::stoi(arguments.at(1));
  snug::nn::manual_seed(seed);
  if (arguments.back() == "models") {
    snug::test::write_models(snug::Random(seed), arguments.at(2));
    return 0;
  }
  snug::test::Recorder recorder{snug::Random(seed).fork("inputs")};
  snug::test::record_operations(recorder);
  snug::test::record_layers(recorder);
  snug::test::record_sequences(recorder);
  snug::write_safetensors(arguments.at(2), recorder.file);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
