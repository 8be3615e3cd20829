// own_network PHOTOS MODEL
// Trains a network of its own in a loop of its own, and then costs, quantises and saves it.
#include <iostream>

#include <snug/data/photos.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/modules.hpp>
#include <snug/nn/quantise.hpp>

using namespace snug;

nn::Sequential conv_norm(int inputs, int outputs, int kernel, int stride = 1, int groups = 1) {
  const nn::Conv2dOptions options{.stride = stride, .padding = kernel / 2, .groups = groups, .bias = false};
  return nn::Sequential{nn::Conv2d(inputs, outputs, kernel, options), nn::BatchNorm2d(outputs)};
}

struct Net : nn::Module {
  Net(int colours, int classes)
      : stem(register_module("stem", conv_norm(colours, 16, 3, 2))),
        depthwise(register_module("depthwise", conv_norm(16, 16, 3, 1, 16))),
        pointwise(register_module("pointwise", conv_norm(16, 16, 1))),
        head(register_module("head", nn::Sequential{nn::GlobalAvgPool2d(), nn::Flatten(), nn::Dropout(0.1F),
                                                    nn::Linear(32, classes)})) {}

  nn::Value forward(nn::Value x) override {
    x = relu(stem(x));
    const nn::Value residual = x + pointwise(relu6(depthwise(x)));
    return head(nn::cat({x, hard_swish(residual)}));
  }

  nn::Sequential &stem, &depthwise, &pointwise, &head;
};

float accuracy_of(Net& net, nn::DataLoader& loader) {
  const NoGradient no_gradient;
  net.eval();
  int right = 0;
  for (const auto& [images, labels] : loader) {
    const std::vector<int> predicted = argmax(net(images));
    for (std::size_t i = 0; i < labels.size(); ++i) right += predicted[i] == labels[i];
  }
  return static_cast<float>(right) / static_cast<float>(loader.pictures().size());
}

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const Photos photos = load_photos(arguments.at(1), {32});
  const TrainingData data = hold_out_validation(photos.train);
  const Normalisation normalisation = measure_normalisation(data.train);
  nn::DataLoader training(data.train, normalisation,
                          {.batch_size = 32, .shuffle = true, .augmentation = {.shift = 2}});
  nn::DataLoader validation(data.validation, normalisation);

  Net net(photos.train.shape.channels, static_cast<int>(photos.train.classes.size()));
  Optimiser optimiser({.method = Method::adam});
  for (int epoch = 1; epoch <= 20; ++epoch) {
    net.train();
    for (const auto& [images, labels] : training) {
      const Variable loss = cross_entropy(net(images), labels);
      loss.backward();
      optimiser.step(net.parameters(), 0.01F);
    }
    std::cout << "epoch " << epoch << ": validation accuracy " << accuracy_of(net, validation) << '\n';
  }

  const Model model = nn::to_model(net, training);
  save_model(model, arguments.at(2));
  std::cout << count(model.graph).macs << " MACs, test accuracy in int8 "
            << evaluate(quantise(model, data.train), Subset::whole(photos.test)) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
