// The search of ENAS: a supernet, whose weights all candidates share, and a strategy take turns to learn.
#pragma once

#include <snug/nas/search.hpp>

namespace snug {

SearchResult search_with_shared_weights(const Problem& problem, const Dataset& data,
                                        const SearchSettings& settings, const SearchObserver& observer);

/// The proxy network that takes the most memory to train.
Graph largest_proxy(const Problem& problem);

/// About how long the shortest search takes, with a step in each round and the strategy's 20 turns.
double min_search_seconds(const Problem& problem, const Dataset& data, SearchSettings settings);

}  // namespace snug
