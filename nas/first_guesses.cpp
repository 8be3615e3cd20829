#include <algorithm>

#include <snug/nas/first_guesses.hpp>

namespace snug {

std::vector<Architecture> first_guesses(const Problem& problem) {
  const auto fits = [&](const Architecture& architecture) {
    return problem.objective.fits(problem.costs(architecture));
  };
  std::multimap<std::int64_t, Architecture, std::greater<>> by_macs;
  for (const Architecture& design : problem.space.regular_designs(fits))
    by_macs.emplace(problem.costs(design).macs, design);
  std::vector<Architecture> guesses;
  guesses.reserve(by_macs.size() + 2);
  for (const auto& [macs, design] : by_macs) guesses.push_back(design);
  if (guesses.empty()) guesses.push_back(fill_budget(problem, find_fitting(problem)));
  if (const Limit* latency = problem.objective.latency_limit()) {
    if (const Architecture quickest = problem.least(latency->resource); fits(quickest))
      guesses.push_back(quickest);
  }
  return guesses;
}

}  // namespace snug
