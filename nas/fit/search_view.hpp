// A search, for people and for candidates.jsonl.
#pragma once

#include <snug/apps/cli/summary.hpp>
#include <snug/nas/search.hpp>

namespace snug {

/// Runs it with a progress bar and a line for each round.
SearchResult search_in_view(const Problem& problem, const Dataset& data, const SearchSettings& settings);

std::string format_proxy(const Task& task, double score);
Json candidate_to_json(const SearchSpace& space, const Candidate& candidate);

/// Adds the Pareto front, the finalists' trials and any explosions.
void describe_search(Summary& summary, const Problem& problem, const SearchResult& result);

}  // namespace snug
