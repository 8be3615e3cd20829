// The search inside pretrained networks. Their weights are the shared weights, so nothing is trained: a
// candidate's proxy score is that of a ridge classifier on its features.
//
// First each outline (a network, a resolution and a stop) is fitted to the budget and scored. Then the
// strategy chooses among the best outlines, and which blocks to skip, to narrow or to spare. The fitter turns
// that into widths.
#pragma once

#include <snug/nas/search.hpp>
#include <snug/nas/spaces/cut_space.hpp>
#include <snug/nas/transfer/source.hpp>

namespace snug {

struct CutSearchSettings {
  std::vector<int> resolutions;  // ascending
  int max_samples = 0;           // of the strategy
  std::optional<double> seconds;
  StrategyKind strategy = StrategyKind::reinforce;
  std::uint64_t seed = 0;
  Checkpoints* checkpoints = nullptr;
};

/// A source whose channels are ranked, and the space of its cuts.
struct RankedSource {
  RankedSource(const PretrainedSource& source, const Subset& pictures, const std::vector<int>& resolutions);

  bool is_own;
  Pruner pruner;
  CutSpace space;
  double parameters;    // of the uncut network
  Pruner::Harms harms;  // estimated when they are first needed
};

struct ScoredCut {
  const RankedSource* source;
  Candidate candidate;  // in that source's space
};

struct CutSearchResult {
  std::vector<ScoredCut> candidates;
  const RankedSource* source = nullptr;  // the winner's
  SearchResult best;                     // its finalists, its Pareto front, and the strategy's rounds
};

/// `task` gives the input's proportions, and `pictures` are all that may be learnt from. Throws NothingFits.
CutSearchResult search_cuts(std::span<RankedSource> sources, const Subset& pictures, const Task& task,
                            const Objective& objective, const CutSearchSettings& settings,
                            const Observer& observer);

/// Those of `possible` at which a slim cut of `uncut` is within the limits: the largest few, or else the
/// smallest.
std::vector<int> resolutions_for_cuts(const Graph& uncut, const Objective& objective, const Task& task,
                                      const std::vector<int>& possible);

}  // namespace snug
