// A predictor that learns during a search, for when each score is costly.
#pragma once

#include <snug/nas/candidates.hpp>

namespace snug {

/// Ridge regression from a candidate's choices, one-hot, and from how far it fills the limits, to
/// its reward. Each new reward updates it by recursive least squares.
class Critic {
 public:
  explicit Critic(const Problem& problem);

  void learn(const Candidate& scored);
  float estimate(const Candidate& candidate) const;

 private:
  /// The features that are not zero, by their index.
  std::vector<std::pair<int, double>> features(const Candidate& candidate) const;

  const Problem& problem_;
  std::vector<int> first_feature_;  // by decision
  std::vector<double> weights_;
  std::vector<std::vector<double>> covariance_;  // of the weights, in units of the noise's variance
};

}  // namespace snug
