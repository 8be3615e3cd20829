#include <algorithm>
#include <cmath>

#include <snug/nas/forecast/outlook.hpp>

namespace snug {
namespace {

// Standard deviations of the log odds: how far networks differ from the forecast on usual data, and how far a
// short trial strays beside that.
constexpr double usual_deviation = 0.08, trial_deviation = 0.1;
constexpr double lasting_share = 0.6;  // of a true difference between trials, at the end of training

}  // namespace

void Trial::keep(const State& state) {
  state("steps", steps);
  state("accuracy", accuracy);
  state("step_seconds", step_seconds);
  state("weights", weights);
}

Outlook::Outlook(const TrainingData& data, const SearchSettings& settings, double seconds_per_cost)
    : settings_(settings),
      pictures_(data.train.size()),
      validation_pictures_(data.validation.size()),
      batch_(std::min(settings.recipe.batch, pictures_)),
      seconds_per_cost_(seconds_per_cost) {}

float Outlook::accuracy(const Prospect& prospect) const {
  const Duration& training = settings_.training;
  auto steps = static_cast<double>(total_steps(training, pictures_ / batch_));
  if (training.seconds > 0)
    steps = training.seconds / (prospect.trial ? prospect.trial->step_seconds
                                               : seconds_per_cost_ * step_cost(prospect.graph, batch_));
  const Effort effort{1.0 * pictures_, std::max(steps, 1.0) * batch_, settings_.recipe.rising_resolution};
  return static_cast<float>(
      accuracy_of(forecast_log_odds(prospect.graph, effort) + difficulty_ + prospect.handicap));
}

void Outlook::learn(std::span<Prospect* const> prospects) {
  const double share = 1.0 / static_cast<double>(prospects.size());
  std::vector<double> surprises;
  double mean_surprise = 0, mean_handicap = 0, noise = trial_deviation * trial_deviation;
  for (const Prospect* prospect : prospects) {
    const Trial& trial = prospect->trial.value();
    const double measured = log_odds_of(trial.accuracy, validation_pictures_), p = accuracy_of(measured);
    surprises.push_back(measured -
                        forecast_log_odds(prospect->graph, {1.0 * pictures_, 1.0 * trial.steps * batch_}));
    mean_surprise += share * surprises.back();
    mean_handicap += share * prospect->handicap;
    noise += share / (validation_pictures_ * p * (1 - p));  // the variance of a score's log odds
  }
  // Empirical Bayes: the surprises count as far as they differ by more than noise would make them.
  double variance = 0;
  for (const double surprise : surprises)
    variance +=
        std::pow(surprise - mean_surprise, 2) / std::max(static_cast<double>(surprises.size()) - 1, 1.0);
  const double signal = std::max(variance - noise, usual_deviation * usual_deviation),
               trust = lasting_share * signal / (signal + noise);
  // The group as a whole keeps the lead that brought it here.
  for (std::size_t i = 0; i < prospects.size(); ++i)
    prospects[i]->handicap = mean_handicap + trust * (surprises[i] - mean_surprise);
  difficulty_ = mean_surprise - mean_handicap;
}

}  // namespace snug
