#include <cmath>

#include <fmt/format.h>

#include <snug/nn/reporting/summary.hpp>

namespace snug {
namespace {

double to_six_decimals(double score) { return std::round(score * 1e6) / 1e6; }

}  // namespace

void Summary::row(const std::string& label, const std::string& text) {
  lines.push_back(fmt::format("{:<12} {}", label, text));
}

void Summary::add_score(ScoredSplit split, const Metric& metric, float score) {
  json[metric.key(split)] = to_six_decimals(score);
  row(split == ScoredSplit::test ? "test" : "validation", metric.format(score));
}

void Summary::add_float_score(const Metric& metric, double score) {
  json["float_" + metric.name] = to_six_decimals(score);
  row("in float32", metric.format(score));
}

}  // namespace snug
