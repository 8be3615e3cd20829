// Shared weights rank only roughly, so the last word goes to real training, by successive halving: many
// finalists briefly, and then ever fewer for longer.
#pragma once

#include <snug/nas/search.hpp>

namespace snug {

struct Rung {
  int finalists, steps;
};

/// Each has about a third of the finalists before it, and three times their steps.
std::vector<Rung> trial_rungs(const SearchSettings& settings, double shared_steps);

/// Trains the first of `finalists` from scratch, and moves the best to the front. It goes on from the trials
/// that they have had.
void try_finalists(std::span<Candidate> finalists, const std::vector<Rung>& rungs, const Problem& problem,
                   const Dataset& data, const SearchSettings& settings, const SearchObserver& observer);

}  // namespace snug
