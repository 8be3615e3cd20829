// snug_models NUMBER FOLDER
// Writes one of the numbered models as float32.safetensors and, if it takes pictures, as int8.safetensors.
#include <iostream>

#include "../random_models.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const snug::Model model = snug::test::numbered_model(std::stoi(arguments.at(1)));
  save_model(model, arguments.at(2) + "/float32.safetensors");
  if (!model.graph.task().text)
    save_model(snug::test::quantised_on_noise(model), arguments[2] + "/int8.safetensors");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
