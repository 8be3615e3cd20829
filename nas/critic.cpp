#include <utility>

#include <snug/nas/critic.hpp>

namespace snug {
namespace {

// The features start with a constant and the fullness. A weight's prior variance is the inverse of its
// penalty.
constexpr int general_features = 2;
constexpr double constant_variance = 1e8, fullness_variance = 100, option_variance = 0.3;

}  // namespace

Critic::Critic(const Problem& problem) : problem_(problem) {
  int size = general_features;
  for (const Decision& decision : problem.space.decisions())
    first_feature_.push_back(std::exchange(size, size + decision.size()));
  weights_.resize(size);
  covariance_.assign(size, weights_);
  for (int i = 0; i < size; ++i)
    covariance_[i][i] = i == 0 ? constant_variance : i == 1 ? fullness_variance : option_variance;
}

std::vector<std::pair<int, double>> Critic::features(const Candidate& candidate) const {
  std::vector<std::pair<int, double>> all{{0, 1}, {1, problem_.objective.fullness(candidate.costs)}};
  for (std::size_t decision = 0; decision < first_feature_.size(); ++decision) {
    if (const int option = candidate.architecture.choices[decision]; option != Architecture::not_made)
      all.emplace_back(first_feature_[decision] + option, 1);
  }
  return all;
}

// With features x and covariance P: g = P x, s = 1 + x . g, and then w += g surprise / s and P -= g g^T / s.
void Critic::learn(const Candidate& scored) {
  const auto x = features(scored);
  std::vector<double> gain(weights_.size());
  double surprise = scored.reward, spread = 1;
  for (const auto& [i, value] : x) {
    surprise -= weights_[i] * value;
    for (std::size_t j = 0; j < gain.size(); ++j) gain[j] += covariance_[i][j] * value;
  }
  for (const auto& [i, value] : x) spread += gain[i] * value;
  for (std::size_t i = 0; i < gain.size(); ++i) {
    weights_[i] += gain[i] * surprise / spread;
    for (std::size_t j = 0; j < gain.size(); ++j) covariance_[i][j] -= gain[i] * gain[j] / spread;
  }
}

float Critic::estimate(const Candidate& candidate) const {
  double reward = 0;
  for (const auto& [i, value] : features(candidate)) reward += weights_[i] * value;
  return static_cast<float>(reward);
}

}  // namespace snug
