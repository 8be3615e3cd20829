// A result in the forms that a run folder stores and the commands show.
#pragma once

#include <snug/nn/io/json.hpp>
#include <snug/nn/tasks/metric.hpp>

namespace snug {

struct Summary {
  Json json = Json::object();      // for programs
  std::vector<std::string> lines;  // for people
  Json details = Json::object();   // for the report alone

  /// A labelled line for people.
  void row(const std::string& label, const std::string& text);
  /// A row, and the score under the metric's key for that split.
  void add_score(ScoredSplit split, const Metric& metric, float score);
  /// The test score of a float32 model, to stand beside that of its int8 form.
  void add_float_score(const Metric& metric, double score);
};

}  // namespace snug
