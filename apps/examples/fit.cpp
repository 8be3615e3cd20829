// fit DATA FOLDER PARAMETERS STEPS
// Gives the same model as: snug fit --data DATA --out FOLDER --params PARAMETERS --steps STEPS
// If it is stopped, the same arguments go on from its last checkpoint.
#include <iostream>

#include <snug/nas/fit.hpp>

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  snug::FitSettings settings;
  settings.run.out = arguments.at(2);
  settings.budget.parameters = std::stod(arguments.at(3));
  settings.run.duration.steps = {std::stoi(arguments.at(4))};

  snug::FitObserver observer;
  observer.on_warning = [](const std::string& line) { std::cerr << line << '\n'; };

  const snug::RunResult result = snug::fit({arguments.at(1)}, settings, observer);
  std::cout << result.network << '\n'
            << result.costs.parameters << " parameters\n"
            << "test: " << result.metric->format(result.test_score.value_or(NAN)) << '\n'
            << "model: " << result.model.string() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
