// What a task's score means: its name, which way is better, its reward in a search, and its format.
#pragma once

#include <optional>
#include <span>
#include <string>

namespace snug {

enum class ScoredSplit { test, validation };

struct Metric {
  std::string name;  // such as "accuracy"; also its key in JSON
  bool higher_is_better = true;
  bool is_percentage = false;  // a share from 0 to 1, which people read as 0% to 100%
  /// The reward for `score`, higher for a better one and about 1 at most. `median` is that of the candidates
  /// that were scored with it, and `scale` is `SearchSettings::reward_scale`.
  double (*reward)(double score, double median, std::optional<double> scale) = nullptr;
  /// Whether `reward` uses the median, so that rewards from two groups cannot be compared.
  bool reward_is_relative = false;

  bool is_better(float score, float other) const { return higher_is_better ? score > other : score < other; }
  float best(std::span<const float> scores) const;
  /// "accuracy" or "validation_accuracy".
  std::string key(ScoredSplit split) const;
  /// "81.20%" or "perplexity 112.40".
  std::string format(double score) const;
  /// The same for a proxy score, which is noisy: "81.20%" or "perplexity 112.4".
  std::string format_proxy(double score) const;
};

/// The best of the scores so far, for showing progress.
class BestScore {
 public:
  explicit BestScore(const Metric& metric) : metric_(metric) {}
  void add(std::optional<float> score) {
    if (score && (!best_ || metric_.is_better(*score, *best_))) best_ = score;
  }
  /// Such as "  best 81.20%", or nothing before the first score.
  std::string text(const std::string& label) const {
    return best_ ? "  " + label + " " + metric_.format(*best_) : "";
  }

 private:
  const Metric& metric_;
  std::optional<float> best_;
};

}  // namespace snug
