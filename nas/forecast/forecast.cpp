#include <algorithm>
#include <cmath>

#include <snug/nas/forecast/coefficients.hpp>
#include <snug/nas/forecast/features.hpp>
#include <snug/nas/forecast/forecast.hpp>
#include <snug/nas/forecast/step_weights.hpp>
#include <snug/nn/train/rising_resolution.hpp>

namespace snug {

double forecast_log_odds(const Graph& graph, const Effort& effort) {
  using namespace coefficients;
  // Enough to prefer a usual shape. More would drown what the law does know of unusual ones.
  constexpr double max_caution = 0.1;
  // Beyond the sizes that it was fitted to, the law is held at their edge.
  const double data =
      std::log(std::clamp(effort.pictures, fewest_pictures, most_pictures) / typical_pictures);
  double lasting = 0, caution = 0, passing = -exponent * std::log(effort.seen / typical_seen);
  for (std::size_t i = 0;
       const Feature& feature : accuracy_features(graph, effort.rises && suits_rising_resolution(graph))) {
    const Term& term = accuracy.at(i++);
    lasting += (term.capacity + term.data * data) * feature.value;
    passing += term.learning * feature.value;
    caution += term.caution * std::abs(feature.value - std::clamp(feature.value, term.lowest, term.highest));
  }
  return std::log(std::exp(lasting) + std::exp(passing)) + std::min(caution, max_caution);
}

double step_cost(const Graph& graph, int batch) {
  double cost = 0;
  for (std::size_t i = 0; const Feature& feature : step_features(graph, batch))
    cost += coefficients::step.at(i++) * feature.value;
  return cost;
}

double accuracy_of(double log_odds) { return 1 / (1 + std::exp(log_odds)); }

double log_odds_of(double accuracy, int examples) {
  return std::log(((1 - accuracy) * examples + 0.5) / (accuracy * examples + 0.5));
}

}  // namespace snug
