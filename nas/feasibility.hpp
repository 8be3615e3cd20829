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
};

class NothingFits : public std::runtime_error {
 public:
  struct Shortfall {
    Limit limit;
    double smallest;  // that the space reaches if no other limit counts
  };

  explicit NothingFits(std::vector<Shortfall> all)
      : std::runtime_error("no architecture in the space meets the limits"), limits(std::move(all)) {}

  std::vector<Shortfall> limits;
};

/// An architecture that meets every hard limit, found by changing one choice at a time for as long as that
/// brings it closer. Throws NothingFits.
Architecture find_fitting(const Problem& problem);

/// A uniform sample among those that fit or, if `tries` draws hit none, as many steps of a random walk from
/// `known` that never leaves them.
Architecture sample_fitting(const Problem& problem, const Architecture& known, Random random,
                            int tries = 100);

}  // namespace snug
