#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <snug/nn/class_scores.hpp>

namespace snug {

ClassScores score_classes(std::span<const int> labels, const std::vector<bool>& correct,
                          std::span<const int> groups, int classes) {
  ClassScores scores{std::vector<ClassScore>(classes)};
  const int count = static_cast<int>(labels.size());
  for (int i = 0; i < count; ++i) {
    ++scores.classes[labels[i]].examples;
    scores.classes[labels[i]].correct += correct[i] ? 1 : 0;
  }
  int present = 0, smallest = count, largest = 0;
  for (const ClassScore& own : scores.classes) {
    if (own.examples == 0) continue;
    ++present;
    smallest = std::min(smallest, own.examples);
    largest = std::max(largest, own.examples);
    scores.overall += own.correct;
    scores.mean_by_class += own.recall();
  }
  scores.overall /= count;
  scores.mean_by_class /= present;
  scores.uneven = 2 * largest > 3 * smallest;

  // The headline is a weighted mean over groups. With weights that sum to 1, it is as sure as a plain mean
  // over 1 / sum(weight^2) examples: Kish's effective sample size.
  std::unordered_map<int, double> weights;
  for (int i = 0; i < count; ++i)
    weights[groups.empty() ? i : groups[i]] +=
        1.0 / (scores.uneven ? present * scores.classes[labels[i]].examples : count);
  scores.groups = static_cast<int>(weights.size());
  double per_example = 0;
  for (const auto& [group, weight] : weights) per_example += weight * weight;

  const double p = scores.headline(), z2 = 1.96 * 1.96 * per_example, middle = (p + z2 / 2) / (1 + z2);
  const double reach = std::sqrt(z2 * p * (1 - p) + z2 * z2 / 4) / (1 + z2);
  scores.low = std::max(middle - reach, 0.0);
  scores.high = std::min(middle + reach, 1.0);
  return scores;
}

}  // namespace snug
