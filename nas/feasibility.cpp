#include <algorithm>
#include <utility>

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
  return objective.costs(space.build(architecture, task, Purpose::inference));
}

Architecture Problem::least(const Resource& resource) const {
  return descend(space, [&](const Architecture& architecture) { return resource.used(costs(architecture)); });
}

Architecture find_fitting(const Problem& problem) {
  const Objective& objective = problem.objective;
  Architecture closest = descend(problem.space, [&](const Architecture& architecture) {
    return objective.excess(problem.costs(architecture));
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

Architecture fill_budget(const Problem& problem, Architecture architecture) {
  const SearchSpace& space = problem.space;
  if (!space.has_sizes() || problem.objective.hard.empty()) return architecture;
  Random random(0);
  for (const int choice : architecture.choices) random = random.fork(choice);
  const auto with_order = [&](Decision::Size order, int change) {
    std::vector<int> indices;
    for (int index = 0; const Decision& decision : space.decisions()) {
      const int choice = architecture.choices[index];
      if (decision.order == order && choice != Architecture::not_made && choice + change >= 0 &&
          choice + change < decision.size())
        indices.push_back(index);
      ++index;
    }
    random.shuffle(indices);
    return indices;
  };
  const auto moved = [&](int decision, int change) {
    return space.vary(architecture, decision, architecture.choices[decision] + change, [](int) { return 0; });
  };

  // Mostly by width and depth, which leave the most of its character. A cut has to be worth making, if any
  // is.
  for (double excess = problem.objective.excess(problem.costs(architecture)), worth = 0.03; excess > 0;) {
    std::vector<int> cuts = with_order(Decision::Size::adds_capacity, -1),
                     others = with_order(Decision::Size::costs_more, -1);
    cuts.insert(random.chance(excess > 3 ? 0.3F : 0.05F) ? cuts.begin() : cuts.end(), others.begin(),
                others.end());
    const double before = excess;
    for (auto cut = cuts.begin(); cut != cuts.end() && excess == before; ++cut) {
      const double after = problem.objective.excess(problem.costs(moved(*cut, -1)));
      if (after > 0 && after >= before - worth * (1 + before)) continue;
      architecture = moved(*cut, -1);
      excess = after;
    }
    if (excess == before && std::exchange(worth, 0) == 0) return architecture;
  }
  if (std::ranges::any_of(problem.objective.soft,
                          [](const SoftConstraint& soft) { return soft.resource.has_value(); }))
    return architecture;
  std::vector<bool> full(space.decisions().size());
  for (bool grew = true; std::exchange(grew, false);) {
    for (const int decision : with_order(Decision::Size::adds_capacity, 1)) {
      if (full[decision] || (full[decision] = !problem.objective.fits(problem.costs(moved(decision, 1)))))
        continue;
      architecture = moved(decision, 1);
      grew = true;
    }
  }
  return architecture;
}

Architecture sample_fitting(const Problem& problem, const Architecture& known, Random random, int tries) {
  const SearchSpace& space = problem.space;
  const auto fits = [&](const Architecture& architecture) {
    return problem.objective.fits(problem.costs(architecture));
  };
  for (int attempt = 0; attempt < tries; ++attempt) {
    if (Architecture drawn = fill_budget(problem, space.uniform(random.fork(attempt))); fits(drawn))
      return drawn;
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
