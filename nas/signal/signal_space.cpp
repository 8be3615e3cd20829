#include <algorithm>

#include <fmt/format.h>

#include <snug/data/signal/front_end_choice.hpp>
#include <snug/nas/signal/signal_space.hpp>
#include <snug/nn/io/front_end_json.hpp>
#include <snug/nn/signal/signal_task.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr int widest_signal_network = 1024;

SignalSpaceSettings signal_settings_for(const SpaceRequest& request) {
  refuse_cell_range(request.options.blocks);
  const NetworkSize& size = request.options.size;
  const std::optional<std::pair<int, int>>& nodes = request.options.nodes;
  if (size.repeats || size.width || size.embedding.width || size.embedding.words ||
      (size.filters && (size.hidden || nodes)))
    fail<InputError>(
        "for sound and sensors, --filters asks for a convolutional network, and --hidden or --nodes for a "
        "recurrent one");
  SignalSpaceSettings settings{front_ends_around(request.task.input.framing.front_end.value())};
  settings.widths = {4, 8, 12, 16, 20, 24, 28, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192};
  if (const std::optional<int> fixed = size.filters ? size.filters : size.hidden) settings.widths = {*fixed};
  settings.nodes = nodes.value_or(settings.nodes);

  const bool may_convolve = !size.hidden && !nodes;
  const bool may_recur =
      !size.filters && (request.objective.device.deployment != Deployment::tflite_micro || !may_convolve);
  const auto offer = [&](bool is_wanted, SignalFamily family) {
    if (is_wanted) settings.families.push_back(family);
  };
  offer(may_convolve, SignalFamily::conv1d);
  offer(may_convolve && std::ranges::any_of(settings.front_ends, &FrontEnd::bands), SignalFamily::conv2d);
  offer(may_recur && !nodes, SignalFamily::lstm);
  offer(may_recur, SignalFamily::highway);
  return settings;
}

std::unique_ptr<SearchSpace> read_signal_space(const JsonField& file) {
  SignalSpaceSettings settings;
  for (const JsonField& front_end : file["front_ends"].items(1, 64))
    settings.front_ends.push_back(front_end_from_json(front_end));
  for (const JsonField& family : file["families"].items(1, signal_family_names.size()))
    settings.families.push_back(
        static_cast<SignalFamily>(family.one_of({signal_family_names.begin(), signal_family_names.end()})));
  settings.widths = sizes_from(file["widths"], widest_signal_network);
  settings.nodes = range_from(file["nodes"], 1, HighwayCell::max_nodes);
  return std::make_unique<SignalSpace>(settings);
}

/// Recordings are few, so training needs less of the time than it does for pictures, and trials get more.
SearchSettings signal_search() {
  SearchSettings settings{.recipe = signal_recipe(),
                          .controller = exploring_controller,
                          .scoring = Scoring::forecast,
                          .share_of_fit = 0.3};
  settings.controller.entropy_weight = 0.15F;  // so that the finalists differ
  return settings;
}

std::string node_decision(int node, const char* what) { return fmt::format("node{}.{}", node, what); }

}  // namespace

SignalSpace::SignalSpace(SignalSpaceSettings settings) : settings_(std::move(settings)) {
  std::vector<std::string> front_ends, families, activations;
  for (const FrontEnd& own : settings_.front_ends)
    front_ends.push_back(fmt::format("{}x{} at {:g}", own.frames, own.bands, own.rate));
  for (const SignalFamily family : settings_.families)
    families.emplace_back(signal_family_names[static_cast<int>(family)]);
  for (const Activation activation : highway_activations) activations.emplace_back(name_of(activation));

  const auto decide = [&](const char* name, std::vector<std::string> options, Decision::Size order) {
    return declare({.name = name, .kind = name, .options = std::move(options), .order = order});
  };
  using Size = Decision::Size;
  const int family = decide("family", families, Size::unordered);
  decide("front_end", front_ends, Size::costs_more);
  decide("width", numbered(settings_.widths), Size::adds_capacity);
  decide("stages", numbered(1, 5), Size::costs_more);
  decide("depth", numbered(1, 3), Size::costs_more);
  decide("kernel", numbered({3, 5, 9}), Size::costs_more);
  decide("block", {"separable", "dense"}, Size::costs_more);
  decide("map.width", numbered({4, 8, 12, 16, 20, 24, 32, 48}), Size::adds_capacity);
  decide("map.block", {"separable", "dense"}, Size::costs_more);
  if (settings_.families.back() != SignalFamily::highway) return;

  const auto [fewest, most] = settings_.nodes;
  const int nodes = declare({.name = "nodes",
                             .kind = "nodes",
                             .options = numbered(fewest, most),
                             .needs = family,
                             .needs_option = static_cast<int>(families.size()) - 1,
                             .order = Size::costs_more});
  for (int node = 1; node < most; ++node) {
    const int needed = std::max(0, node + 1 - fewest);
    const std::string source = node_decision(node, "source");
    declare({.name = source,
             .kind = source,
             .options = numbered(0, node - 1),
             .needs = nodes,
             .needs_option = needed});
    declare({.name = node_decision(node, "activation"),
             .kind = "activation",
             .options = activations,
             .needs = nodes,
             .needs_option = needed});
  }
}

HighwayCell SignalSpace::cell(const Architecture& architecture) const {
  HighwayCell result{.nodes = {HighwayNode{}}};
  for (int node = 1; node < chosen_number(architecture, "nodes"); ++node)
    result.nodes.push_back(
        {highway_activations.at(chosen_index(architecture, node_decision(node, "activation"))),
         chosen_number(architecture, node_decision(node, "source"))});
  result.outputs = result.loose_ends();
  return result;
}

SignalNetwork SignalSpace::network(const Architecture& architecture) const {
  const auto number = [&](const char* decision) { return chosen_number(architecture, decision); };
  SignalNetwork result{.front_end = settings_.front_ends[chosen_index(architecture, "front_end")],
                       .family = settings_.families[chosen_index(architecture, "family")],
                       .width = number("width"),
                       .stages = number("stages"),
                       .depth = number("depth"),
                       .kernel = number("kernel"),
                       .separable = chosen(architecture, "block") == "separable",
                       .map_width = number("map.width"),
                       .separable_maps = chosen(architecture, "map.block") == "separable"};
  if (result.family == SignalFamily::highway) result.cell = cell(architecture);
  return result;
}

Graph SignalSpace::build(const Architecture& architecture, const Task& task, Purpose /*purpose*/) const {
  SignalNetwork own = network(architecture);
  if (const std::optional<FrontEnd>& of_data = task.input.framing.front_end) {
    if (of_data->is_sound() != own.front_end.is_sound())
      fail<InputError>("this architecture is for ", of_data->is_sound()
                                                        ? "sensors, and the data is sound"
                                                        : "sound, and the data is from sensors");
    own.front_end.sensors = of_data->sensors;
  }
  return build_signal_network(own, task.classes);
}

// Each family on each front end, at several widths. Convolutions come in a few shapes.
std::vector<Architecture> SignalSpace::plain_architectures() const {
  using Options =
      std::map<std::string, int>;  // options by their indices; the other decisions take their first
  const std::vector<Options> cells{{}},
      along_time{{{"stages", 2}, {"kernel", 1}}, {{"stages", 2}, {"kernel", 2}, {"depth", 1}}};
  const std::vector<Options> with_maps{{{"stages", 2}, {"kernel", 1}, {"map.width", 4}},
                                       {{"stages", 1}, {"kernel", 2}, {"map.width", 2}, {"map.block", 1}},
                                       {{"stages", 1}, {"kernel", 2}, {"map.width", 4}, {"map.block", 1}}};
  std::vector<Architecture> all;
  for (int index = 0; const SignalFamily family : settings_.families) {
    for (Options plan : family == SignalFamily::conv1d   ? along_time
                        : family == SignalFamily::conv2d ? with_maps
                                                         : cells) {
      plan["family"] = index;
      for (int& front_end = plan["front_end"]; front_end < std::ssize(settings_.front_ends); ++front_end) {
        for (int& width = plan["width"] = 0; width < std::ssize(settings_.widths); width += 3)
          all.push_back(choose([&](int decision) {
            return std::min(plan[decisions()[decision].name], decisions()[decision].size() - 1);
          }));
      }
    }
    ++index;
  }
  return all;
}

void SignalSpace::save_settings(Json& file) const {
  for (const FrontEnd& front_end : settings_.front_ends)
    file["front_ends"].push_back(front_end_to_json(front_end));
  file.update(
      {{"families", decisions()[0].options}, {"widths", settings_.widths}, {"nodes", settings_.nodes}});
}

Blueprint SignalSpace::blueprint(const Architecture& architecture, const NetworkSize& size,
                                 const std::optional<InputShape>& input) const {
  Blueprint result = SearchSpace::blueprint(architecture, size, input);
  result.published_recipe = signal_recipe;
  return result;
}

SpaceKind signal_space_kind() {
  return {.name = "signal",
          .task = &signal_classification(),
          .make =
              [](const SpaceRequest& request) {
                return std::make_unique<SignalSpace>(signal_settings_for(request));
              },
          .read = read_signal_space,
          .search_settings = [](const Task&, int) { return signal_search(); },
          .is_default_for = [](const SpaceOptions&) { return true; },
          .slim_network =
              [](const SpaceRequest& request) {
                return build_signal_network(
                    {.front_end = signal_settings_for(request).front_ends[0], .width = 8},
                    request.task.classes);
              },
          .needs_budget = true};
}

}  // namespace snug
