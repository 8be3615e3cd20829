// From the options of a search to its space, its objective and its settings.
#pragma once

#include <snug/apps/cli/budget_options.hpp>
#include <snug/apps/cli/options.hpp>
#include <snug/apps/network.hpp>
#include <snug/nas/search.hpp>

namespace snug {

struct SearchOptions {
  BudgetOptions budget;
  SizeOptions size;
  std::string space_name, preset, strategy, entropy, combine, shared_weights;
  std::vector<std::pair<Resource, double>> preferences;  // costs to keep low, and their weights
  bool is_part_of_fit = false;  // which takes a default budget even where the space needs none
  bool no_limits = false;
  std::optional<std::pair<int, int>> blocks, nodes;
  double accuracy_weight = 1;
  std::optional<double> cache_weight, entropy_weight, warm_up;

  std::vector<Option> options(bool with_presets);
  /// By the space or the preset if one is named, otherwise by the data.
  bool is_for_text(const DataOptions& data) const;
  /// For pictures: unless something names the cells or sizes them.
  bool is_compact() const;
  /// Profiles this machine if that is needed and has not been done.
  Objective objective(const std::vector<std::string>& labels, bool text) const;
  /// Adds limits on what `objective` leaves open, where the space has sizes that could grow, and says what
  /// was assumed. `resolutions` are the heights that the search may pick.
  void assume_limits(Objective& objective, const Task& task, const std::vector<int>& resolutions) const;
  std::unique_ptr<SearchSpace> space(const Task& task, const Objective& objective,
                                     const std::vector<int>& resolutions) const;
  /// Each counts against its limit, or else against what a typical candidate uses.
  void add_preferences(Objective& objective, const SearchSpace& space, const Task& task, int examples) const;
  /// Without a duration.
  SearchSettings settings(const SearchSpace& space, const Task& task, int examples) const;
};

}  // namespace snug
