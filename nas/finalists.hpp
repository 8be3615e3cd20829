// From all the candidates of a search to the few that may win.
#pragma once

#include <snug/nas/search.hpp>

namespace snug {

/// Scores architectures on the same examples, and rewards them.
using Assess = std::function<std::vector<Candidate>(const std::vector<Architecture>&)>;

/// Sets the finalists, the Pareto front and the random baseline of a search whose rounds are over. One batch
/// is a noisy judge, so the best candidates are scored again, by `to_choose`. The best of many scores is
/// flattering, so the figures come from `to_report`, which has other examples. `known` is any architecture
/// that fits, and `reward_scale` is that of `hand_out_rewards`.
void choose_finalists(SearchResult& result, const Problem& problem, const Architecture& known,
                      const Random& random, const Assess& to_choose, const Assess& to_report,
                      std::optional<double> reward_scale = {});

/// About how many scores that takes.
int finalist_scores();

}  // namespace snug
