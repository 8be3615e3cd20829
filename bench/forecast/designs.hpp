// The networks that the forecast learns from.
#pragma once

#include <cmath>

#include <snug/nas/exploration.hpp>
#include <snug/nas/forecast/forecast.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nn/recipe.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

inline double log_uniform(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
}

/// With widths that grow about evenly, and within `macs`.
inline CompactNetwork usual_design(const Task& task, double macs, Random random) {
  using enum BlockKind;
  CompactNetwork network{.resolution = task.input.height,
                         .stem_stride = task.input.height > 48 || random.chance(0.6F) ? 2 : 1,
                         .activation = compact_activations.at(random.below(3))};
  const bool inverts = random.chance(0.3F), excites = random.chance(0.25F), has_head = random.chance(0.4F);
  const float wide_kernels = random.chance(0.4F) ? 0.7F : 0;
  const BlockKind plain = random.chance(0.7F) ? pooled : separable;
  const double growth = log_uniform(random, 1.3, 2.3), last_side = random.chance(0.6F) ? 4 : 2;
  std::vector<double> widths{1};  // in proportion, from the stem's on
  for (int side = divide_up(network.resolution, network.stem_stride);
       side > last_side || widths.size() < 3;) {
    const bool is_first = network.stages.empty();
    const int stride = side <= 2 || random.chance(0.12F) ? 1 : 2;
    const BlockKind block = is_first && random.chance(0.2F)  ? dense
                            : inverts && random.chance(0.8F) ? inverted
                                                             : plain;
    network.stages.push_back({.block = block,
                              .depth = random.between(1, block == plain && side <= 16 ? 5 : 2),
                              .kernel = random.chance(wide_kernels) ? 5 : 3,
                              .stride = stride,
                              .expansion = random.chance(0.5F) ? 2 : 4,
                              .excites = excites && random.chance(0.7F)});
    widths.push_back(widths.back() * (stride == 2 ? growth : 1.2) * log_uniform(random, 0.85, 1.18));
    side = divide_up(side, stride);
  }
  const double head = log_uniform(random, 1.5, 4);
  for (double scale = 64;; scale *= 0.95) {
    const auto rounded = [&](double width) {
      return 4 * std::max(1, static_cast<int>(std::lround(scale * width / 4)));
    };
    network.stem_width = rounded(1);
    for (std::size_t i = 1; Stage & stage : network.stages) stage.width = rounded(widths[i++]);
    network.head_width = has_head ? rounded(head * widths.back()) : 0;
    if (static_cast<double>(count(build_compact(network, task)).macs) <= macs || scale < 4) return network;
  }
}

/// For a longer run than there is time for here, as a user's would be.
inline CompactNetwork searched_design(const Task& task, double macs, int pictures, Random random) {
  const int batch = short_recipe(task.input, pictures).batch;
  const double parameters = std::clamp(macs / log_uniform(random, 4, 160), 1e4, 4e5),
               work = log_uniform(random, 5e4, 2e6);  // in units of `step_cost`
  const Objective objective{host_device(),
                            {{resources::macs(), macs}, {resources::parameters(), parameters}}};
  const CompactSpace space(compact_space_around(objective, task, {task.input.height}));
  const Scorer forecast = [&](const Architecture&, const Graph& graph) {
    return static_cast<float>(accuracy_of(
        forecast_log_odds(graph, {1.0 * pictures, batch * work / step_cost(graph, batch), true})));
  };
  const Exploration found =
      explore({space, task, objective}, forecast,
              {.samples = 3000, .seed = static_cast<std::uint64_t>(random.below(1 << 30))});
  return space.network(found.ranked().at(0).architecture);
}

}  // namespace snug
