// Brings a cut of a pretrained network to a budget, at the least harm to the network.
#pragma once

#include <snug/nas/objective.hpp>
#include <snug/nn/pretrained/pruner.hpp>

namespace snug {

/// The widths that a search gives `group`, ascending: 0 if its block can be skipped, then steps of about an
/// eighth.
std::vector<int> width_ladder(const ChannelGroup& group);

/// A greedy knapsack. It keeps a cut's resolution and its stop, and changes its widths. All that it is given
/// must outlive it.
class CutFitter {
 public:
  /// `priorities` multiply the groups' harms. A group with 0 is never widened.
  CutFitter(const Anatomy& anatomy, const Pruner::Harms& harms, std::vector<float> priorities,
            const Task& task, const Objective& objective)
      : anatomy_(anatomy),
        harms_(harms),
        priorities_(std::move(priorities)),
        task_(task),
        objective_(objective) {}

  /// Narrows or skips whatever saves the most for its harm, until `cut` fits. Nothing if it never does.
  std::optional<Cut> shrunk(Cut cut) const;
  /// Widens whatever mends the most harm for its size, for as long as `cut` still fits.
  Cut grown(Cut cut) const;

 private:
  Costs costs(const Cut& cut) const { return objective_.costs(anatomy_.build(cut, task_)); }
  double harm(const Cut& cut, int group, int width) const;

  const Anatomy& anatomy_;
  const Pruner::Harms& harms_;
  std::vector<float> priorities_;
  const Task& task_;
  const Objective& objective_;
};

}  // namespace snug
