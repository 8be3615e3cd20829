#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <snug/nas/assumed_limits.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr double stage_growth = 1.7;
constexpr int widest_base = 64;

/// In fours, and from 32 on in eights, which fill vectors better.
int rounded_width(double width) {
  const int unit = width < 32 ? 4 : 8;
  return std::max(1, static_cast<int>(std::lround(width / unit))) * unit;
}

Graph typical_network(const Task& task, int resolution, double base, int depth) {
  CompactNetwork network{resolution, rounded_width(base * 0.8)};
  for (int stage = 0; stage < 4; ++stage)
    network.stages.push_back({BlockKind::separable, depth,
                              rounded_width(base * std::pow(stage_growth, stage)), 3,
                              stage == 0 && resolution <= 48 ? 1 : 2});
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

int last_rows(const CompactNetwork& network) {
  int rows = divide_up(network.resolution, network.stem_stride);
  for (const Stage& stage : network.stages) rows = divide_up(rows, stage.stride);
  return rows;
}

void require_within(const std::vector<int>& values, int most, const char* what) {
  if (values.empty() || values.size() > 64 || std::ranges::min(values) < 1 || std::ranges::max(values) > most)
    fail<InputError>("a compact space needs 1 to 64 ", what, " of 1 to ", most);
}

}  // namespace

CompactSpace::CompactSpace(CompactSpaceSettings settings) : settings_(std::move(settings)) {
  const int most = static_cast<int>(settings_.stages.size()), fewest = settings_.fewest_stages;
  if (fewest < 1 || fewest > most || most > 32 || settings_.deepest < 1 || settings_.deepest > 32)
    fail<InputError>("a compact space has 1 to 32 stages of 1 to 32 blocks");
  require_within(settings_.resolutions, 4096, "resolutions");
  require_within(settings_.stem_widths, 8192, "stem widths");
  require_within(settings_.stem_strides, 4, "stem strides");

  using enum Decision::Size;
  int needs = -1, needed = 0;
  const auto decide = [&](const std::string& name, const std::string& kind, std::vector<std::string> options,
                          Decision::Size size) {
    return declare({name, kind, std::move(options), {}, needs, needed, size});
  };
  decide("resolution", "resolution", numbered(settings_.resolutions), costs_more);
  decide("activation", "activation", {"relu", "swish"}, unordered);
  decide("stem.stride", "stride", numbered(settings_.stem_strides), costs_more);
  decide("stem.width", "width", numbered(settings_.stem_widths), adds_capacity);
  needs = decide("stages", "stages", numbered(fewest, most), costs_more);
  for (int index = 0; const auto& [widths, strides] : settings_.stages) {
    require_within(widths, 8192, "widths");
    require_within(strides, 4, "strides");
    const std::string stage = "stage" + std::to_string(index);
    needed = std::max(0, ++index - fewest);
    decide(stage + ".block", "block", {block_names.begin(), block_names.end()}, costs_more);
    decide(stage + ".kernel", "kernel", {"3", "5"}, costs_more);
    decide(stage + ".stride", "stride", numbered(strides), costs_more);
    decide(stage + ".depth", "depth", numbered(1, settings_.deepest), adds_capacity);
    decide(stage + ".width", "width", numbered(widths), adds_capacity);
  }
}

CompactNetwork CompactSpace::network(const Architecture& architecture) const {
  const std::vector<int>& c = architecture.choices;
  CompactNetwork result{settings_.resolutions.at(c.at(0)), settings_.stem_widths.at(c.at(3)),
                        settings_.stem_strides.at(c[2]), c[1] == 0 ? Activation::relu : Activation::swish,
                        settings_.residuals};
  for (int index = 0; index < settings_.fewest_stages + c.at(4); ++index) {
    const int* own = &c.at(5 + 5 * index);
    const auto& [widths, strides] = settings_.stages[index];
    result.stages.push_back(
        {static_cast<BlockKind>(own[0]), 1 + own[3], widths.at(own[4]), 3 + 2 * own[1], strides.at(own[2])});
  }
  return result;
}

Graph CompactSpace::build(const Architecture& architecture, const Task& task, Purpose purpose) const {
  CompactNetwork wanted = network(architecture);
  if (purpose == Purpose::proxy)
    wanted.first_residual_gain = 0.2F;  // so that at first depth hardly changes what a stage gives
  return build_compact(wanted, task);
}

std::vector<Graph> CompactSpace::envelope(const Task& task) const {
  CompactNetwork widest = network(largest());
  std::vector<Graph> graphs;
  for (; std::ssize(widest.stages) >= settings_.fewest_stages; widest.stages.pop_back()) {
    for (const BlockKind block : {BlockKind::separable, BlockKind::inverted, BlockKind::dense}) {
      for (Stage& stage : widest.stages) stage.block = block;
      graphs.push_back(build_compact(widest, task));
    }
  }
  return graphs;
}

std::vector<Architecture> CompactSpace::regular_designs(
    const std::function<bool(const Architecture&)>& fits) const {
  using enum BlockKind;
  constexpr int width_levels = 7;
  const int stages = static_cast<int>(settings_.stages.size()) - settings_.fewest_stages + 1;
  std::set<Architecture> designs;
  // An outline numbers the strides of the stem and the first stage, the stages and the resolution.
  for (int outline = 0; outline < 4 * stages * std::ssize(settings_.resolutions); ++outline) {
    for (const auto& [block, depth] : {std::pair{separable, 2}, {separable, 4}, {inverted, 2}}) {
      const std::map<std::string, int> options{{"resolution", outline / 4 / stages},
                                               {"stages", outline / 4 % stages},
                                               {"activation", 1},
                                               {"block", static_cast<int>(block)},
                                               {"depth", depth - 1}};
      for (int level = width_levels - 1; level >= 0; --level) {
        const Architecture design = choose([&](int index) {
          const Decision& decision = decisions()[index];
          const int last = decision.size() - 1;
          if (decision.kind == "width")
            return std::min(last, level + (decision.name == "stem.width" ? 1 : 0));
          if (decision.kind == "stride")
            return std::min(last, decision.name == "stem.stride" ? outline % 2 : outline / 2 % 2);
          return options.contains(decision.kind) ? std::min(last, options.at(decision.kind)) : 0;
        });
        if (const int rows = last_rows(network(design)); rows < 2 || rows > 8) break;
        if (!fits(design)) continue;
        designs.insert(design);
        break;
      }
    }
  }
  return {designs.begin(), designs.end()};
}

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
  CompactSpaceSettings settings{resolutions, widths_around(base, {0.4, 0.6, 0.8, 1, 1.25}), {2}};
  if (resolutions[0] <= 48) settings.stem_strides.push_back(1);
  for (int stage = 0, side = resolutions.back(); stage < 5 && (stage < 2 || side >= 2); ++stage, side /= 2)
    settings.stages.push_back(
        {widths_around(base * std::pow(stage_growth, stage), {0.6, 0.8, 1, 1.25, 1.6, 2, 2.5}),
         stage == 0 ? std::vector{2, 1} : std::vector{2}});
  return settings;
}

}  // namespace snug
