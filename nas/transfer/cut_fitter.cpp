#include <algorithm>
#include <cmath>

#include <snug/nas/transfer/cut_fitter.hpp>

namespace snug {
namespace {

/// A classifier on k features loses about this / k, in the units of `Pruner::Harms`.
constexpr double feature_harm = 8;
/// Between two true costings, an estimate falls to no less than this share of itself.
constexpr double longest_stride = 0.8;
/// What an output channel stores beside its weights, counted in weights: its bias and its scale.
constexpr double channel_overhead = 8;

enum class Measure { weights, work, largest_map };

/// What makes a network break `limit`. Off a microcontroller, most of the RAM holds weights.
Measure measure_for(const Limit& limit, const Device& device) {
  const std::string& name = limit.resource.name;
  if (name == resources::ram().name)
    return device.is_microcontroller ? Measure::largest_map : Measure::weights;
  return name == resources::flash().name || name == resources::parameters().name ? Measure::weights
                                                                                 : Measure::work;
}

/// A cut's sizes from its widths alone. That is a thousand times quicker than a true costing, and good enough
/// to compare two moves.
class SizeEstimate {
 public:
  SizeEstimate(const Anatomy& anatomy, const Cut& cut, const Task& task) {
    const auto [graph, origins] =
        anatomy.backbone({cut.resolution, cut.stop, anatomy.uncut(cut.resolution).widths}, task.input);
    for (int index = 0; const int origin : origins) {
      const Layer& layer = graph[index++];
      if (!layer.has_weights()) continue;
      const int input = anatomy.graph()[origin].inputs[0];
      filters_.push_back({.input = {anatomy.group_of(input), graph.input_shape(layer)},
                          .output = {anatomy.group_of(origin), layer.shape},
                          .taps = layer.window.taps(),
                          .is_dense = layer.kind != LayerKind::depthwise});
    }
    filters_.push_back({.input = {anatomy.group_of(cut.stop), graph[graph.outputs()[0]].shape},
                        .output = {{}, {1, 1, task.classes}},
                        .taps = 1,
                        .is_dense = true});
  }

  double operator()(const std::vector<int>& widths, Measure measure) const {
    double total = 0;
    for (const auto& [input, output, taps, is_dense] : filters_) {
      const double inputs = input.channels(widths), outputs = output.channels(widths);
      if (inputs == 0 || outputs == 0) continue;
      const double weights = taps * outputs * (is_dense ? inputs : 1);
      const double values = inputs * input.uncut.pixels() + outputs * output.uncut.pixels();
      switch (measure) {
        case Measure::weights: total += weights + channel_overhead * outputs; break;
        case Measure::work: total += weights * output.uncut.pixels() + values; break;
        case Measure::largest_map: total += squared(squared(squared(values))); break;
      }
    }
    // The 8-norm is a maximum that also falls when only one of two equal layers shrinks.
    return measure == Measure::largest_map ? std::pow(total, 1.0 / 8) : total;
  }

 private:
  struct Map {
    std::optional<int> group;
    MapShape uncut;
    int channels(const std::vector<int>& widths) const { return group ? widths[*group] : uncut.channels; }
  };
  struct Filter {
    Map input, output;
    int taps;
    bool is_dense;
  };

  static double squared(double x) { return x * x; }

  std::vector<Filter> filters_;
};

struct Move {
  int group = 0, width = 0;
  double harm_per_size = INFINITY;
};

/// The widths that `group` can have in `cut`. A block cannot be skipped by a cut that stops within it.
std::vector<int> ladder_in(const Anatomy& anatomy, const Cut& cut, int group) {
  const ChannelGroup& own = anatomy.groups()[group];
  std::vector<int> ladder = width_ladder(own);
  if (own.residual_sum > cut.stop) std::erase(ladder, 0);
  return ladder;
}

}  // namespace

std::vector<int> width_ladder(const ChannelGroup& group) {
  constexpr int steps_per_doubling = 8;
  std::vector<int> widths;
  if (group.residual_sum) widths.push_back(0);
  for (int width = channel_step; width < group.channels;
       width += channel_step * std::max(1, width / steps_per_doubling / channel_step))
    widths.push_back(width);
  widths.push_back(group.channels);
  return widths;
}

double CutFitter::harm(const Cut& cut, int group, int width) const {
  return priorities_[group] *
         (group == anatomy_.group_of(cut.stop) ? feature_harm / width : harms_[group][width]);
}

std::optional<Cut> CutFitter::shrunk(Cut cut) const {
  const SizeEstimate estimate(anatomy_, cut, task_);
  std::vector<std::vector<int>> ladders;
  for (int group = 0; group < std::ssize(cut.widths); ++group) {
    ladders.push_back(ladder_in(anatomy_, cut, group));
    cut.widths[group] = std::max(cut.widths[group], ladders.back()[0]);
  }
  const auto make_best_move = [&](Measure measure) {
    const double size = estimate(cut.widths, measure);
    Move best;
    for (int group = 0; group < std::ssize(ladders); ++group) {
      const int now = cut.widths[group];
      const auto rung = std::ranges::lower_bound(ladders[group], now);
      if (rung == ladders[group].begin() || !anatomy_.uses(cut, group)) continue;
      for (const int width : {rung[-1], ladders[group][0]}) {
        cut.widths[group] = width;
        const double saved = size - estimate(cut.widths, measure),
                     price = (harm(cut, group, width) - harm(cut, group, now)) / saved;
        if (saved > 0 && price < best.harm_per_size) best = {group, width, price};
      }
      cut.widths[group] = now;
    }
    if (std::isfinite(best.harm_per_size)) cut.widths[best.group] = best.width;
    return std::isfinite(best.harm_per_size);
  };

  for (Costs used = costs(cut); !objective_.fits(used); used = costs(cut)) {
    const auto room = [&](const Limit& limit) { return limit.allowed() / limit.resource.used(used); };
    const Limit& tightest = *std::ranges::min_element(objective_.hard, {}, room);
    const Measure measure = measure_for(tightest, objective_.device);
    const double goal = estimate(cut.widths, measure) * std::max(room(tightest), longest_stride);
    if (!make_best_move(measure)) return std::nullopt;
    while (estimate(cut.widths, measure) > goal && make_best_move(measure)) {
    }
  }
  return cut;
}

Cut CutFitter::grown(Cut cut) const {
  const SizeEstimate estimate(anatomy_, cut, task_);
  std::vector<bool> is_full(cut.widths.size());
  while (true) {
    const double size = estimate(cut.widths, Measure::weights);
    Move best;
    for (int group = 0; group < std::ssize(cut.widths); ++group) {
      const int now = cut.widths[group];
      if (is_full[group] || priorities_[group] == 0 || now == anatomy_.groups()[group].channels ||
          !anatomy_.uses(cut, group))
        continue;
      const std::vector<int> ladder = ladder_in(anatomy_, cut, group);
      const int width = cut.widths[group] = *std::ranges::upper_bound(ladder, now);
      const double price =
          (harm(cut, group, width) - harm(cut, group, now)) / (estimate(cut.widths, Measure::weights) - size);
      if (price < best.harm_per_size) best = {group, width, price};
      cut.widths[group] = now;
    }
    if (!std::isfinite(best.harm_per_size)) return cut;
    const int before = std::exchange(cut.widths[best.group], best.width);
    if (objective_.fits(costs(cut))) continue;
    cut.widths[best.group] = before;
    is_full[best.group] = true;
  }
}

}  // namespace snug
