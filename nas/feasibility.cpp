#include <algorithm>

#include <snug/nas/feasibility.hpp>

namespace snug {
Architecture descend(const SearchSpace& space, const std::function<double(const Architecture&)>& badness) {
  const Chooser first = [](int) { return 0; };
  Architecture best = space.choose(first);
  double lowest = badness(best);
  for (bool improved = true; improved && lowest > 0;) {
    improved = false;
    for (int decision = 0; decision < std::ssize(best.choices); ++decision) {
      if (best.choices[decision] == Architecture::not_made) continue;
      for (int option = 0; option < space.decisions()[decision].size(); ++option) {
        const Architecture other = space.vary(best, decision, option, first);
        if (const double value = badness(other); value < lowest) {
          best = other;
          lowest = value;
          improved = true;
        }
      }
    }
  }
  return best;
}

Costs Problem::costs(const Architecture& architecture) const {
  return cost(space.build(architecture, task, Purpose::inference), objective.device);
}

Architecture Problem::least(const Resource& resource) const {
  return descend(space, [&](const Architecture& architecture) { return resource.used(costs(architecture)); });
}

Architecture find_fitting(const Problem& problem) {
  const Objective& objective = problem.objective;
  Architecture closest = descend(problem.space, [&](const Architecture& architecture) {
    const Costs costs = problem.costs(architecture);
    double excess = 0;
    for (const Limit& limit : objective.hard) {
      excess += std::max(0.0, limit.resource.used(costs) - limit.allowed()) / limit.allowed();
    }
    return excess;
  });
  if (objective.fits(problem.costs(closest))) return closest;

  std::vector<NothingFits::Shortfall> shortfalls;
  for (const Limit& limit : objective.hard) {
    Architecture smallest = problem.least(limit.resource);
    const Costs costs = problem.costs(smallest);
    if (objective.fits(costs)) return smallest;
    shortfalls.push_back({limit, limit.resource.used(costs)});
  }
  throw NothingFits(std::move(shortfalls));
}

Architecture sample_fitting(const Problem& problem, const Architecture& known, Random random, int tries) {
  const SearchSpace& space = problem.space;
  const auto fits = [&](const Architecture& architecture) {
    return problem.objective.fits(problem.costs(architecture));
  };
  for (int attempt = 0; attempt < tries; ++attempt) {
    if (Architecture drawn = space.uniform(random.fork(attempt)); fits(drawn)) return drawn;
  }
  const Chooser any = [&](int decision) { return random.below(space.decisions()[decision].size()); };
  Architecture current = known;
  for (int moves = 0; moves < tries;) {
    const int decision = random.below(static_cast<int>(current.choices.size()));
    if (current.choices[decision] == Architecture::not_made) continue;
    ++moves;
    if (Architecture next = space.vary(current, decision, any(decision), any); fits(next))
      current = std::move(next);
  }
  return current;
}

}  // namespace snug
