// A search, for people and for candidates.jsonl.
#pragma once

#include <snug/nas/fit/summary/cost_rows.hpp>
#include <snug/nas/search.hpp>

namespace snug {

/// Runs the search, with its progress and a note for each round.
SearchResult search_and_report(const Problem& problem, const Dataset& data, const SearchSettings& settings,
                               const Observer& observer);

Json candidate_to_json(const SearchSpace& space, const Candidate& candidate);

/// Adds the Pareto front and any explosions.
void describe_search(Summary& summary, const Problem& problem, const SearchResult& result);

}  // namespace snug
