// The resolutions and widths at which the compact space suits a budget.
#include <algorithm>
#include <cmath>

#include <snug/nas/assumed_limits.hpp>
#include <snug/nas/spaces/compact_space.hpp>

namespace snug {
namespace {

constexpr double stage_growth = 1.7;  // of the width, from one stage to the next
constexpr int widest_base = 64;       // of the first stage
/// Pictures up to this height may keep their size in the stem and the first stage. Larger ones are halved at
/// once.
constexpr int max_unstrided_height = 48;

/// In fours, and from 32 on in eights, which fill vectors better.
int rounded_width(double width) {
  const int unit = width < 32 ? 4 : 8;
  return std::max(1, static_cast<int>(std::lround(width / unit))) * unit;
}

/// Four stages of `depth` separable blocks each. The first is `base` channels wide.
Graph typical_network(const Task& task, int resolution, double base, int depth) {
  CompactNetwork network{resolution, rounded_width(base * 0.8)};
  for (int stage = 0; stage < 4; ++stage)
    network.stages.push_back({.block = BlockKind::separable,
                              .depth = depth,
                              .width = rounded_width(base * std::pow(stage_growth, stage)),
                              .kernel = 3,
                              .stride = stage == 0 && resolution <= max_unstrided_height ? 1 : 2});
  return build_compact(network, task);
}

bool typical_fits(const Objective& objective, const Task& task, int resolution, double base, int depth) {
  return objective.fits(objective.costs(typical_network(task, resolution, base, depth)));
}

std::vector<int> widths_around(double width, std::initializer_list<double> factors) {
  std::vector<int> widths;
  for (const double factor : factors) widths.push_back(rounded_width(width * factor));
  widths.erase(std::unique(widths.begin(), widths.end()), widths.end());
  return widths;
}

}  // namespace

Graph slim_compact_network(const Task& task, int resolution) {
  return typical_network(task, resolution, 8, 1);
}

std::vector<int> resolutions_within(const Objective& objective, const Task& task,
                                    const std::vector<int>& possible) {
  Objective bounded = objective;
  for (const Limit& limit : assumed_limits(objective, slim_compact_network(task, possible.at(0))))
    bounded.hard.push_back(limit);
  std::vector<int> kept{possible[0]};
  while (kept.size() < possible.size() &&
         bounded.fits(bounded.costs(slim_compact_network(task, possible[kept.size()]))))
    kept.push_back(possible[kept.size()]);
  // Where there is room to spare at the largest, small pictures only lose detail.
  const bool roomy = kept.back() <= 32 && typical_fits(bounded, task, kept.back(), 16, 2);
  return {kept.end() - std::min<Index>(roomy ? 1 : 3, std::ssize(kept)), kept.end()};
}

CompactSpaceSettings compact_space_around(const Objective& objective, const Task& task,
                                          const std::vector<int>& resolutions) {
  const int middle = resolutions[resolutions.size() / 2];
  double base = 4;
  while (base < widest_base && typical_fits(objective, task, middle, base * 1.1, 3)) base *= 1.1;
  CompactSpaceSettings settings{.resolutions = resolutions,
                                .stem_widths = widths_around(base, {0.4, 0.6, 0.8, 1, 1.25, 1.6}),
                                .stem_strides = {2},
                                .expansions = {2, 4},
                                .head_widths = widths_around(base, {4, 8, 16})};
  if (resolutions[0] <= max_unstrided_height) settings.stem_strides.push_back(1);
  for (int stage = 0, side = resolutions.back(); stage < 5 && (stage < 2 || side >= 2); ++stage, side /= 2)
    settings.stages.push_back({widths_around(base * std::pow(stage_growth, stage),
                                             {0.45, 0.6, 0.8, 1, 1.2, 1.45, 1.75, 2.1, 2.5, 3}),
                               {2, 1}});
  return settings;
}

}  // namespace snug
