#pragma once

#include <snug/nas/measurement.hpp>
#include <snug/nas/objective.hpp>
#include <snug/nn/graph/json.hpp>

namespace snug {

/// A command's result, for programs and for people.
struct Summary {
  Json json = Json::object();
  std::vector<std::string> lines;

  /// A labelled line for people.
  void row(const std::string& label, const std::string& text);
  /// What the network uses, how each figure was obtained, and beside it any limit of `objective`.
  void add_costs(const Costs& costs, const Objective& objective);
  void add_measurement(const Measurement& measurement);
  void add_accuracy(const char* key, const std::string& label, float accuracy);

  /// To standard output.
  void print(bool as_json) const;
};

Json costs_to_json(const Costs& costs);

}  // namespace snug
