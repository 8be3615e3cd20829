// The end of any search: finalists.json, and the choice of the winner from it.
#pragma once

#include <snug/nas/fit/run_folder.hpp>

namespace snug {

/// `summary` describes the search.
Json finalists_to_json(const SearchSpace& space, const SearchResult& result, const Summary& summary);

struct Winner {
  Summary summary;  // on the leader
  Architecture architecture;
  Graph graph;
  NamedTensors weights;  // to go on from, if the search has left any
};

/// The first of the folder's finalists, or the first that is in time where the limits call for timing them.
/// Writes its architecture.json. `objective` has the user's limits alone.
Winner choose_winner(const Problem& problem, const Objective& objective, const Measuring& measuring,
                     const Run& run, RunFolder& folder);

}  // namespace snug
