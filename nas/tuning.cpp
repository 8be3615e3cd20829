#include <algorithm>

#include <snug/nas/tuning.hpp>

namespace snug {

int tuning_steps(double shared_steps) {
  const auto steps = static_cast<int>(std::min(shared_steps / 250, 32.0));
  return steps >= 12 ? steps : 0;
}

float tuned_score(const Graph& graph, const NamedTensors& weights, const Dataset& data, Recipe recipe,
                  int steps, std::span<const int> examples, const std::function<void()>& pause) {
  recipe.schedule.peak *= steps / 14.0;  // as high as so few steps can recover from
  const std::unique_ptr<Learner> learner = Learner::make(data, recipe, {Mode::shared}, Random(0));
  learner->parameters().restore(weights);
  learner->set_pause(pause);
  for (int step = 0; step < steps; ++step, pause()) learner->step(graph, {(step + 0.5) / steps});
  return learner->score(graph, examples);
}

}  // namespace snug
