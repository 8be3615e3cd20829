// Finding architectures that meet the hard limits, without training anything.
#pragma once

#include <stdexcept>

#include <snug/nas/objective.hpp>
#include <snug/nas/space.hpp>

namespace snug {

/// A space, what it is for, and what is wanted of it.
struct Problem {
  const SearchSpace& space;
  Task task;
  Objective objective;

  /// Of the final network, not of the proxy.
  Costs costs(const Architecture& architecture) const;
  /// The architecture that uses the least of `resource`, as far as `descend` finds.
  Architecture least(const Resource& resource) const;
};

/// From the first option of every decision, changes one choice at a time until `badness` is zero or stops
/// falling.
Architecture descend(const SearchSpace& space, const std::function<double(const Architecture&)>& badness);

class NothingFits : public std::runtime_error {
 public:
  struct Shortfall {
    Limit limit;
    double smallest;  // that the space reaches if no other limit counts
  };

  explicit NothingFits(std::vector<Shortfall> all,
                       const char* cause = "no architecture in the space meets the limits")
      : std::runtime_error(cause), limits(std::move(all)) {}

  std::vector<Shortfall> limits;
};

/// An architecture that meets every hard limit. Throws NothingFits.
Architecture find_fitting(const Problem& problem);

/// In a space with sizes, cuts `architecture` down until it fits and then, unless a cost is a soft objective,
/// grows it as far as it still fits. The same architecture always gives the same result. It may not fit, if
/// nothing near it does.
Architecture fill_budget(const Problem& problem, Architecture architecture);

/// For when there is no time to search: a simple architecture that is grown to the budget, and under a
/// latency limit also the quickest. Throws NothingFits.
std::vector<Architecture> first_guesses(const Problem& problem);

/// A uniform sample among those that fit or, if `tries` draws hit none, as many steps of a random walk from
/// `known` that never leaves them.
Architecture sample_fitting(const Problem& problem, const Architecture& known, Random random,
                            int tries = 100);

}  // namespace snug
