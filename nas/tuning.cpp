#include <algorithm>

#include <snug/nas/tuning.hpp>

namespace snug {

int tuning_steps(double shared_steps) {
  // Fewer steps than these would only add noise to a score, and more would take the time of the search.
  constexpr double shared_steps_for_one = 250, minimum = 12, maximum = 32;
  const auto steps = static_cast<int>(std::min(shared_steps / shared_steps_for_one, maximum));
  return steps >= minimum ? steps : 0;
}

float tuned_score(const Graph& graph, const NamedTensors& weights, const Dataset& data, Recipe recipe,
                  int steps, std::span<const int> examples, const std::function<void()>& pause) {
  constexpr double steps_for_full_learning_rate = 14;  // it is as high as so few steps can recover from
  recipe.schedule.peak *= steps / steps_for_full_learning_rate;
  const std::unique_ptr<Learner> learner = Learner::make(data, recipe, {Mode::shared}, Random(0));
  learner->parameters().restore(weights);
  learner->set_pause(pause);
  for (int step = 0; step < steps; ++step, pause()) learner->step(graph, {(step + 0.5) / steps});
  return learner->score(graph, examples);
}

}  // namespace snug
