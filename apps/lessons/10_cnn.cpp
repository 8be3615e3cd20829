// A CNN, written as in PyTorch: docs/lessons/10-cnn.md. Usage: 10_cnn [FASHION_MNIST_FOLDER]
#include <snug/apps/lessons/lesson.hpp>
#include <snug/apps/lessons/patterns.hpp>
#include <snug/nn/export/export.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/modules.hpp>

using namespace snug;

nn::Sequential block(int inputs, int outputs) {
  return nn::Sequential{nn::Conv2d(inputs, outputs, 3, {.padding = 1, .bias = false}),
                        nn::BatchNorm2d(outputs), nn::ReLU()};
}

struct Residual : nn::Module {
  nn::Sequential& branch = register_module("branch", block(32, 32));
  nn::Value forward(nn::Value x) override { return x + branch(x); }
};

int main(int argc, char** argv) {
  const ImageSet train = argc > 1 ? load_images(argv[1], Split::train) : patterns(1200, 8, 1);
  const ImageSet test = argc > 1 ? load_images(argv[1], Split::test) : patterns(300, 8, 2);
  const Subset pictures = Subset::whole(train);
  nn::DataLoader loader(pictures, measure_normalisation(pictures), {.batch_size = 64, .shuffle = true});

  const int classes = static_cast<int>(train.classes.size());
  const int features = (train.shape.height / 4) * (train.shape.width / 4) * 64;
  nn::Sequential net{
      nn::Sequential{block(train.shape.channels, 16), nn::MaxPool2d(2)},
      nn::Sequential{block(16, 32), Residual(), nn::MaxPool2d(2)},
      nn::Sequential{block(32, 64), nn::Flatten(), nn::Dropout(0.2F), nn::Linear(features, classes)}};

  Optimiser optimiser({.method = Method::adamw, .weight_decay = 0.05F});
  const Schedule schedule{.peak = 0.004};
  for (int epoch = 0, epochs = 3, step = 0; epoch < epochs; ++epoch) {
    for (const auto& [images, labels] : loader) {
      cross_entropy(net(images), labels).backward();
      optimiser.step(net.parameters(), schedule.rate({1.0 * step++ / loader.size(), epochs}));
    }
  }

  const Model model = nn::to_model(net, loader);
  save_model(model, "cnn.safetensors");
  write_file("cnn.onnx", to_onnx(model));
  const float accuracy = evaluate(model, Subset::whole(test));
  std::cout << "Wrote cnn.safetensors and cnn.onnx. Test accuracy: " << accuracy << '\n';
  claim(accuracy >= 0.9F, "Nine in ten new pictures are classified correctly.");
}
