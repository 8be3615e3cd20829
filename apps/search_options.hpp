// From the options of a search to its space, its objective and its settings.
#pragma once

#include <snug/apps/network.hpp>
#include <snug/apps/options.hpp>
#include <snug/nas/search.hpp>

namespace snug {

struct SearchOptions {
  BudgetOptions budget;
  SizeOptions size;
  std::string space_name, preset, strategy, entropy;
  bool no_limits = false;
  std::optional<std::pair<int, int>> blocks, nodes;
  double accuracy_weight = 1;
  std::optional<double> cache_weight, entropy_weight, warm_up;

  std::vector<Option> options();
  /// By the space or the preset if one is named, otherwise by the data.
  bool is_for_text(const DataOptions& data) const;
  /// Profiles this machine if that is needed and has not been done.
  Objective objective(const std::vector<std::string>& labels) const;
  std::unique_ptr<SearchSpace> space(const Task& task, const Objective& objective) const;
  /// Without a duration.
  SearchSettings settings(const Task& task) const;
};

}  // namespace snug
