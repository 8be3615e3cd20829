// classify MODEL WIDTH HEIGHT CHANNELS
// Names each raw camera frame on standard input. It links the runtime alone.
#include <algorithm>
#include <iostream>

#include <snug/data/picture.hpp>
#include <snug/nn/runtime/classifier.hpp>

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  snug::Picture frame{{std::stoi(arguments.at(3)), std::stoi(arguments.at(2)), std::stoi(arguments.at(4))}};
  frame.pixels.resize(frame.shape.count());

  const snug::Model model = snug::load_model(arguments.at(1));
  snug::Classifier classify(model);
  while (std::cin.read(reinterpret_cast<char*>(frame.pixels.data()), frame.shape.count())) {
    const auto probabilities = classify(snug::fit_picture(frame, model.graph.task().input).pixels);
    const auto best = std::ranges::max_element(probabilities);
    std::cout << model.labels[best - probabilities.begin()] << ' ' << *best << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
