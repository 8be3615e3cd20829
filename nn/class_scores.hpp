// A classifier's test score, with how sure it is.
#pragma once

#include <span>
#include <vector>

namespace snug {

struct ClassScore {
  int examples = 0, correct = 0;
  double recall() const { return static_cast<double>(correct) / examples; }
};

struct ClassScores {
  std::vector<ClassScore> classes;  // by label; some may have no examples
  double overall = 0, mean_by_class = 0;
  /// The largest class has over 1.5 times the examples of the smallest. A model could then score well overall
  /// by ignoring the rare ones.
  bool uneven = false;
  int groups = 0;            // of copies
  double low = 0, high = 0;  // Wilson's 95% interval for the headline

  double headline() const { return uneven ? mean_by_class : overall; }
};

/// All three are by example. Examples of one group are copies, and tell no more than one of them would;
/// `groups` may be empty if there are none.
ClassScores score_classes(std::span<const int> labels, const std::vector<bool>& correct,
                          std::span<const int> groups, int classes);

}  // namespace snug
