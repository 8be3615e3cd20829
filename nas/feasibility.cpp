#include <algorithm>

#include <snug/nas/feasibility.hpp>

namespace snug {
namespace {

/// Coordinate descent from the first option of every decision, until `badness` is zero or stops falling.
Architecture descend(const Problem& problem, const std::function<double(const Costs&)>& badness) {
  const SearchSpace& space = problem.space;
  const Chooser first = [](int) { return 0; };
  Architecture best = space.choose(first);
  double lowest = badness(problem.costs(best));
  for (bool improved = true; improved && lowest > 0;) {
    improved = false;
    for (int decision = 0; decision < std::ssize(best.choices); ++decision) {
      if (best.choices[decision] == Architecture::not_made) continue;
      for (int option = 0; option < space.decisions()[decision].size(); ++option) {
        const Architecture other = space.vary(best, decision, option, first);
        if (const double value = badness(problem.costs(other)); value < lowest) {
          best = other;
          lowest = value;
          improved = true;
        }
      }
    }
  }
  return best;
}

}  // namespace

Costs Problem::costs(const Architecture& architecture) const {
  return cost(space.build(architecture, task, Purpose::inference), objective.device);
}

Architecture find_fitting(const Problem& problem) {
  const Objective& objective = problem.objective;
  Architecture closest = descend(problem, [&](const Costs& costs) {
    double excess = 0;
    for (const Limit& limit : objective.hard) {
      excess += std::max(0.0, limit.resource.used(costs) - limit.allowed()) / limit.allowed();
    }
    return excess;
  });
  if (objective.fits(problem.costs(closest))) return closest;

  std::vector<NothingFits::Shortfall> shortfalls;
  for (const Limit& limit : objective.hard) {
    Architecture smallest = descend(problem, limit.resource.used);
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
