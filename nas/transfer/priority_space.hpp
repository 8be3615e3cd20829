// What a strategy decides in a search of cuts. Exact widths would nearly always break the budget or waste it,
// so it decides how much each group of channels matters, and the fitter spends the budget by that.
#pragma once

#include <snug/nas/transfer/cut_search.hpp>

namespace snug {

/// A cut without its widths.
struct Outline {
  RankedSource* source;
  int resolution, stop;
};

struct Proposal {
  Outline outline;
  std::map<std::string, float>
      priorities;  // by a group's first layer: 1 if it has none, and 0 to skip its block

  /// The cut that this comes to within `objective`'s limits, if any.
  std::optional<Cut> fitted(const Task& task, const Objective& objective) const;
};

class PrioritySpace final : public SearchSpace {
 public:
  PrioritySpace(std::vector<Outline> outlines, const Objective& objective);

  Proposal proposal(const Architecture& architecture) const;
  Graph build(const Architecture& architecture, const Task& task, Purpose purpose) const override;

 private:
  std::vector<Outline> outlines_;
  const Objective& objective_;
};

}  // namespace snug
