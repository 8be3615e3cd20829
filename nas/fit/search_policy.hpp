// From what a user asked for to a search's space, its objective and its settings.
#pragma once

#include <snug/nas/fit/settings.hpp>

namespace snug {

/// The kind of task: by the preset or the space if one is named, otherwise by the data.
const TaskKind& requested_task(const SearchOptions& options, const DataSource& data);
/// The space that is named, or else the default one for `task` and these options.
const SpaceKind& requested_space(const SearchOptions& options, const TaskKind& task);

/// The user's limits, or else those of the preset, or the task's default budget where one is needed: always
/// if `will_train`. Profiles this machine if that is needed and has not been done.
Objective objective_for(const FitSettings& settings, const TaskKind& task,
                        const std::vector<std::string>& labels, bool will_train, const Observer& observer);

/// Limits on what the objective of `request` leaves open, where `space` has sizes that could grow. It notes
/// what was assumed.
std::vector<Limit> limits_to_assume(const Budget& budget, const SpaceKind& space, const SpaceRequest& request,
                                    const Observer& observer);

/// Adds the costs to keep low. Each counts against its limit, or else against what a typical candidate uses.
void add_preferences(Objective& objective, const SearchOptions& options, const SearchSpace& space,
                     const Task& task);

/// Without a duration.
SearchSettings settings_for(const SearchOptions& options, const SearchSpace& space, const Task& task,
                            int examples);

}  // namespace snug
