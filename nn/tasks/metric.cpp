#include <algorithm>

#include <fmt/format.h>

#include <snug/nn/tasks/metric.hpp>

namespace snug {

float Metric::best(std::span<const float> scores) const {
  return higher_is_better ? std::ranges::max(scores) : std::ranges::min(scores);
}

std::string Metric::key(ScoredSplit split) const {
  return split == ScoredSplit::test ? name : "validation_" + name;
}

std::string Metric::format(double score) const {
  return is_percentage ? fmt::format("{:.2f}%", 100 * score) : fmt::format("{} {:.2f}", name, score);
}

std::string Metric::format_proxy(double score) const {
  return is_percentage ? format(score) : fmt::format("{} {:.1f}", name, score);
}

}  // namespace snug
