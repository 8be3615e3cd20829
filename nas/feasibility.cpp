#include <algorithm>
#include <utility>

#include <snug/nas/feasibility.hpp>

namespace snug {
namespace {

/// A cut is worth making if it lowers the excess over the limits by this share of (1 + excess). A smaller one
/// mostly takes capacity from where the budget is not short.
constexpr double worthwhile_cut = 0.03;
/// Cuts of width and depth come first, since they leave the most of an architecture's character. The other
/// cuts, such as of the resolution, come first by chance, and more often where the excess is too large for
/// width alone.
constexpr double large_excess = 3;
constexpr float others_first_if_large = 0.3F, others_first_otherwise = 0.05F;

/// Changes the sizes of one architecture, an option at a time. Its random stream is keyed by the
/// architecture.
class Resizer {
 public:
  Resizer(const Problem& problem, Architecture start) : problem_(problem), current_(std::move(start)) {
    for (const int choice : current_.choices) random_ = random_.fork(choice);
  }

  const Architecture& result() const { return current_; }

  /// Returns whether it fits in the end. Once no cut is worthwhile, any that helps will do.
  bool shrink_until_it_fits() {
    double excess = excess_of(current_);
    for (const double min_gain : {worthwhile_cut, 0.0}) {
      while (excess > 0) {
        const std::optional<double> after = make_one_cut(excess, min_gain);
        if (!after) break;
        excess = *after;
      }
    }
    return excess <= 0;
  }

  /// Goes round the widths and depths, and raises each by one option for as long as the result fits.
  void grow_while_it_fits() {
    std::vector<bool> is_full(problem_.space.decisions().size());
    for (bool grew = true; grew;) {
      grew = false;
      for (const int decision : movable(Decision::Size::adds_capacity, 1)) {
        if (is_full[decision]) continue;
        Architecture larger = moved(decision, 1);
        if (problem_.objective.fits(problem_.costs(larger))) {
          current_ = std::move(larger);
          grew = true;
        } else {
          is_full[decision] = true;
        }
      }
    }
  }

 private:
  double excess_of(const Architecture& architecture) const {
    return problem_.objective.excess(problem_.costs(architecture));
  }

  /// Makes the first cut that fits or gains enough, and returns the excess that is left. Nothing if none
  /// does.
  std::optional<double> make_one_cut(double excess, double min_gain) {
    std::vector<int> cuts = movable(Decision::Size::adds_capacity, -1);
    const std::vector<int> others = movable(Decision::Size::costs_more, -1);
    const bool others_first =
        random_.chance(excess > large_excess ? others_first_if_large : others_first_otherwise);
    cuts.insert(others_first ? cuts.begin() : cuts.end(), others.begin(), others.end());
    for (const int decision : cuts) {
      Architecture smaller = moved(decision, -1);
      const double after = excess_of(smaller);
      if (after > 0 && after >= excess - min_gain * (1 + excess)) continue;
      current_ = std::move(smaller);
      return after;
    }
    return std::nullopt;
  }

  /// The decisions of this `order` that have an option `change` away from their choice, shuffled.
  std::vector<int> movable(Decision::Size order, int change) {
    const std::vector<Decision>& decisions = problem_.space.decisions();
    std::vector<int> indices;
    for (int index = 0; index < std::ssize(decisions); ++index) {
      const int choice = current_.choices[index], option = choice + change;
      if (decisions[index].order == order && choice != Architecture::not_made && option >= 0 &&
          option < decisions[index].size())
        indices.push_back(index);
    }
    random_.shuffle(indices);
    return indices;
  }

  Architecture moved(int decision, int change) const {
    return problem_.space.vary(current_, decision, current_.choices[decision] + change,
                               [](int) { return 0; });
  }

  const Problem& problem_;
  Architecture current_;
  Random random_{0};
};

}  // namespace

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
  if (!problem.space.has_sizes() || problem.objective.hard.empty()) return architecture;
  const bool prefers_less = std::ranges::any_of(
      problem.objective.soft, [](const SoftConstraint& soft) { return soft.resource.has_value(); });
  Resizer resizer(problem, std::move(architecture));
  if (resizer.shrink_until_it_fits() && !prefers_less) resizer.grow_while_it_fits();
  return resizer.result();
}

std::vector<Architecture> first_guesses(const Problem& problem) {
  std::vector<Architecture> guesses{fill_budget(problem, find_fitting(problem))};
  if (const Limit* latency = problem.objective.latency_limit()) {
    if (const Architecture quickest = problem.least(latency->resource);
        problem.objective.fits(problem.costs(quickest)))
      guesses.push_back(quickest);
  }
  return guesses;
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
