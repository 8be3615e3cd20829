// From the many candidates that the forecast has scored to the few that are worth a trial or a mention.
#pragma once

#include <snug/nas/candidates.hpp>

namespace snug {

/// Up to `count` of `ranked`, which has the best first. Each is the best of its outline: the sides of its
/// input, its first map and its last, and its MACs within a factor of two. Those are what the forecast can
/// know least about for new data, where trials of near twins would only measure noise.
std::vector<Candidate> varied_finalists(const std::vector<Candidate>& ranked, const Problem& problem,
                                        int count);

/// The first of `ranked`, and then the best at ever lower costs: each takes at most 80% of what the one
/// before it does, in its largest share of a cost that counts.
std::vector<Candidate> cheaper_alternatives(const std::vector<Candidate>& ranked, const Problem& problem);

}  // namespace snug
