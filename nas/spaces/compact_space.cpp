#include <algorithm>
#include <map>
#include <set>

#include <snug/nas/spaces/compact_description.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/spaces/registry.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

using namespace compact_limits;
constexpr int max_options = 64;  // of one decision

std::string stage_name(int index) { return "stage" + std::to_string(index); }

/// The height of the last feature map.
int last_rows(const CompactNetwork& network) {
  int rows = divide_up(network.resolution, network.stem_stride);
  for (const Stage& stage : network.stages) rows = divide_up(rows, stage.stride);
  return rows;
}

void require_within(const std::vector<int>& values, int maximum, const char* what) {
  if (values.empty() || values.size() > max_options || std::ranges::min(values) < 1 ||
      std::ranges::max(values) > maximum)
    fail<InputError>("a compact space needs 1 to ", max_options, " ", what, " of 1 to ", maximum);
}

std::unique_ptr<SearchSpace> make_space(const SpaceRequest& request) {
  refuse_cell_range(request.options.nodes);
  request.options.size.require_none("the compact space");
  if (request.options.blocks) fail<InputError>("--blocks is for the cells space");
  return std::make_unique<CompactSpace>(
      compact_space_around(request.objective, request.task, request.resolutions));
}

std::unique_ptr<SearchSpace> read_space(const JsonField& file) {
  const std::vector<JsonField> stages = file["stages"].items(1, max_stages);
  CompactSpaceSettings settings{
      .resolutions = sizes_from(file["resolutions"], max_resolution),
      .stem_widths = sizes_from(file["stem_widths"], max_width),
      .stem_strides = sizes_from(file["stem_strides"], max_stride),
      .min_stages = file["fewest_stages"].whole_number(1, static_cast<int>(stages.size())),
      .deepest = file["deepest"].whole_number(1, max_depth),
      .residuals = file["residuals"].boolean()};
  for (const JsonField& stage : stages)
    settings.stages.push_back(
        {sizes_from(stage["widths"], max_width), sizes_from(stage["strides"], max_stride)});
  return std::make_unique<CompactSpace>(settings);
}

}  // namespace

CompactSpace::CompactSpace(CompactSpaceSettings settings) : settings_(std::move(settings)) {
  const int maximum = static_cast<int>(settings_.stages.size()), minimum = settings_.min_stages;
  if (minimum < 1 || minimum > maximum || maximum > max_stages || settings_.deepest < 1 ||
      settings_.deepest > max_depth)
    fail<InputError>("a compact space has 1 to ", max_stages, " stages of 1 to ", max_depth, " blocks");
  require_within(settings_.resolutions, max_resolution, "resolutions");
  require_within(settings_.stem_widths, max_width, "stem widths");
  require_within(settings_.stem_strides, max_stride, "stem strides");

  using enum Decision::Size;
  int needs = -1, needed = 0;
  const auto decide = [&](const std::string& name, const std::string& kind, std::vector<std::string> options,
                          Decision::Size size) {
    return declare({.name = name,
                    .kind = kind,
                    .options = std::move(options),
                    .needs = needs,
                    .needs_option = needed,
                    .order = size});
  };
  decide("resolution", "resolution", numbered(settings_.resolutions), costs_more);
  decide("activation", "activation", {"relu", "swish"}, unordered);
  decide("stem.stride", "stride", numbered(settings_.stem_strides), costs_more);
  decide("stem.width", "width", numbered(settings_.stem_widths), adds_capacity);
  needs = decide("stages", "stages", numbered(minimum, maximum), costs_more);
  for (int index = 0; const auto& [widths, strides] : settings_.stages) {
    require_within(widths, max_width, "widths");
    require_within(strides, max_stride, "strides");
    const std::string stage = stage_name(index);
    needed = std::max(0, ++index - minimum);
    decide(stage + ".block", "block", {block_names.begin(), block_names.end()}, costs_more);
    decide(stage + ".kernel", "kernel", {"3", "5"}, costs_more);
    decide(stage + ".stride", "stride", numbered(strides), costs_more);
    decide(stage + ".depth", "depth", numbered(1, settings_.deepest), adds_capacity);
    decide(stage + ".width", "width", numbered(widths), adds_capacity);
  }
}

CompactNetwork CompactSpace::network(const Architecture& architecture) const {
  const auto number = [&](const std::string& decision) { return chosen_number(architecture, decision); };
  CompactNetwork result{
      .resolution = number("resolution"),
      .stem_width = number("stem.width"),
      .stem_stride = number("stem.stride"),
      .activation = chosen(architecture, "activation") == "relu" ? Activation::relu : Activation::swish,
      .residuals = settings_.residuals};
  result.stages.resize(number("stages"));
  for (int index = 0; Stage & stage : result.stages) {
    const std::string name = stage_name(index++);
    stage = {.block = static_cast<BlockKind>(chosen_index(architecture, name + ".block")),
             .depth = number(name + ".depth"),
             .width = number(name + ".width"),
             .kernel = number(name + ".kernel"),
             .stride = number(name + ".stride")};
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
  for (; std::ssize(widest.stages) >= settings_.min_stages; widest.stages.pop_back()) {
    for (const BlockKind block : {BlockKind::separable, BlockKind::inverted, BlockKind::dense}) {
      for (Stage& stage : widest.stages) stage.block = block;
      graphs.push_back(build_compact(widest, task));
    }
  }
  return graphs;
}

std::vector<CompactSpace::Outline> CompactSpace::outlines() const {
  using enum BlockKind;
  const int stage_counts = static_cast<int>(settings_.stages.size()) - settings_.min_stages + 1;
  std::vector<Outline> all;
  for (int resolution = 0; resolution < std::ssize(settings_.resolutions); ++resolution) {
    for (int stages = 0; stages < stage_counts; ++stages) {
      for (const auto& [stem_stride, stride] : {std::pair{0, 0}, {1, 0}, {0, 1}, {1, 1}}) {
        for (const auto& [block, depth] : {std::pair{separable, 2}, {separable, 4}, {inverted, 2}})
          all.push_back({.resolution = resolution,
                         .stages = stages,
                         .stem_stride = stem_stride,
                         .stride = stride,
                         .block = block,
                         .depth = depth});
      }
    }
  }
  return all;
}

Architecture CompactSpace::regular_design(const Outline& outline, int width_level) const {
  constexpr int swish = 1, kernel_3x3 = 0;
  const std::map<std::string, int> by_name{{"stem.stride", outline.stem_stride},
                                           {"stem.width", width_level + 1}};
  const std::map<std::string, int> by_kind{{"resolution", outline.resolution},
                                           {"stages", outline.stages},
                                           {"activation", swish},
                                           {"block", static_cast<int>(outline.block)},
                                           {"kernel", kernel_3x3},
                                           {"stride", outline.stride},
                                           {"depth", outline.depth - 1},
                                           {"width", width_level}};
  return choose([&](int index) {
    const Decision& decision = decisions()[index];
    const int wanted =
        by_name.contains(decision.name) ? by_name.at(decision.name) : by_kind.at(decision.kind);
    return std::min(wanted, decision.size() - 1);
  });
}

std::vector<Architecture> CompactSpace::regular_designs(
    const std::function<bool(const Architecture&)>& fits) const {
  constexpr int width_levels = 7;  // as many as `compact_space_around` gives a stage
  // A smaller last map has lost where things are, and a larger one has seen too little of the picture.
  constexpr int min_last_rows = 2, max_last_rows = 8;
  std::set<Architecture> designs;
  for (const Outline& outline : outlines()) {
    const int rows = last_rows(network(regular_design(outline, 0)));
    if (rows < min_last_rows || rows > max_last_rows) continue;
    for (int level = width_levels - 1; level >= 0; --level) {
      if (const Architecture design = regular_design(outline, level); fits(design)) {
        designs.insert(design);
        break;
      }
    }
  }
  return {designs.begin(), designs.end()};
}

void CompactSpace::save_settings(Json& file) const {
  file.update({{"resolutions", settings_.resolutions},
               {"stem_widths", settings_.stem_widths},
               {"stem_strides", settings_.stem_strides},
               {"fewest_stages", settings_.min_stages},
               {"deepest", settings_.deepest},
               {"residuals", settings_.residuals}});
  for (const auto& [widths, strides] : settings_.stages)
    file["stages"].push_back({{"widths", widths}, {"strides", strides}});
}

Blueprint CompactSpace::blueprint(const Architecture& architecture, const NetworkSize& size,
                                  const std::optional<InputShape>& input) const {
  return compact_blueprint(network(architecture), size, input);
}

SpaceKind compact_space_kind() {
  return {.name = "compact",
          .make = make_space,
          .read = read_space,
          .is_default_for =
              [](const SpaceOptions& options) {
                return !options.blocks && !options.size.repeats && !options.size.filters;
              },
          .slim_network =
              [](const SpaceRequest& request) {
                return slim_compact_network(request.task, std::ranges::min(request.resolutions));
              },
          .choose_resolutions = resolutions_within,
          .needs_budget = true};
}

}  // namespace snug
