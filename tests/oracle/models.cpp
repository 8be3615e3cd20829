// snug_models NUMBER FOLDER
// Writes one of the numbered models as float32.safetensors and, if it takes pictures, as int8.safetensors.
#include <iostream>

#include "../random_models.hpp"

namespace snug::test {
namespace {

/// Every fourth from the fourth on is a searched network for oblong pictures, and the others are
/// `numbered_model`'s.
Model model_for(int number) {
  if (number % 4 != 3) return numbered_model(number - number / 4);
  Random random(number);
  const Task task{{random.between(8, 120), random.between(8, 160), random.chance(0.5F) ? 1 : 3},
                  random.between(2, 100)};
  return with_stand_ins(random_stages(task, random), random);
}

}  // namespace
}  // namespace snug::test

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  const snug::Model model = snug::test::model_for(std::stoi(arguments.at(1)));
  save_model(model, arguments.at(2) + "/float32.safetensors");
  if (!model.graph.task().text)
    save_model(snug::test::quantised_on_noise(model), arguments[2] + "/int8.safetensors");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
