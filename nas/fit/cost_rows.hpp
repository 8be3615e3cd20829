#pragma once

#include <snug/nas/devices/measurement.hpp>
#include <snug/nas/objective.hpp>
#include <snug/nn/io/json.hpp>

namespace snug {

/// A command's result, for programs and for people.
struct Summary {
  Json json = Json::object();
  std::vector<std::string> lines;
  Json details = Json::object();  // for the report alone

  /// A labelled line for people.
  void row(const std::string& label, const std::string& text);
  /// What the network uses, how each figure was obtained, and beside it any limit of `objective`.
  void add_costs(const Costs& costs, const Objective& objective);
  void add_measurement(const Measurement& measurement);
  /// How often training went back for a loss that was not finite, if at all.
  void add_setbacks(int count);
  enum Part { test, validation };
  /// Accuracy or perplexity, as the task has it.
  void add_score(Part part, const Task& task, float score);

  /// To standard output.
  void print(bool as_json) const;
};

/// The key of an accuracy or a perplexity in JSON, and its form for people.
std::string score_key(Summary::Part part, const Task& task);
std::string format_score(const Task& task, double score);

/// The highest accuracy or the lowest perplexity.
class BestScore {
 public:
  explicit BestScore(const Task& task) : task_(task) {}
  void add(std::optional<float> score);
  /// Such as "  best 81.20%", or nothing before the first.
  std::string text(const std::string& label) const {
    return best_ ? "  " + label + " " + format_score(task_, *best_) : "";
  }

 private:
  Task task_;
  std::optional<float> best_;
};

Json costs_to_json(const Costs& costs);

}  // namespace snug
