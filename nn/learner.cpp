#include <cmath>

#include <snug/nn/picture_learner.hpp>
#include <snug/nn/text_learner.hpp>
#include <snug/tensor/elementwise.hpp>

namespace snug {

std::unique_ptr<Learner> Learner::make(const Dataset& data, const Recipe& recipe,
                                       const ForwardOptions& options, Random random) {
  if (const auto* pictures = std::get_if<TrainingData>(&data))
    return std::make_unique<PictureLearner>(*pictures, recipe, options, random);
  return std::make_unique<TextLearner>(std::get<1>(data), recipe, options, random);
}

Learner::Learner(const Recipe& recipe, const ForwardOptions& options, Random random)
    : recipe_(recipe),
      options_(options),
      random_(random),
      parameters_(random.fork("weights"), recipe.start),
      optimiser_(recipe.optimiser) {}

float Learner::step(const Graph& graph, const Position& position) {
  const float loss = differentiate(graph, position);
  ++steps_;
  if (!std::isfinite(loss)) {
    for (const auto& [name, parameter] : parameters_.all()) parameter.clear_gradient();
    return NAN;
  }
  if (!std::isfinite(optimiser_.step(parameters_, recipe_.schedule.rate(position)))) return NAN;
  if (average_) {
    const float share = 1 / static_cast<float>(++averaged_steps_);
    for (const auto& [name, mean] : average_->all()) {
      for_each_element([share](float& to, float now) { to += share * (now - to); }, mean.value(),
                       parameters_.all().at(name).value());
    }
  }
  return loss;
}

void Learner::start_averaging() {
  NamedTensors copies;
  for (const auto& [name, parameter] : parameters_.all()) copies.emplace(name, parameter.value().clone());
  average_.emplace(copies);
  averaged_steps_ = 1;
}

}  // namespace snug
