#include <algorithm>
#include <set>

#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nas/spaces/cell_space.hpp>
#include <snug/nas/spaces/compact_space.hpp>
#include <snug/nas/spaces/recurrent_space.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json_field.hpp>
#include <snug/nn/models/recurrent.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-architecture";
constexpr int version = 2;
/// What a file may ask of the compact space.
constexpr int most_stages = 32, most_depth = 32, most_resolution = 4096, most_width = 8192, most_stride = 4;

/// A list of one or more sizes.
std::vector<int> sizes_from(const JsonField& list, int largest) {
  std::vector<int> sizes;
  for (const JsonField& size : list.items(1)) sizes.push_back(size.whole_number(1, largest));
  return sizes;
}

/// [fewest, most], within `lowest` to `highest`.
std::pair<int, int> range_from(const JsonField& range, int lowest, int highest) {
  const std::vector<JsonField> ends = range.items(2, 2);
  const int fewest = ends[0].whole_number(lowest, highest);
  return {fewest, ends[1].whole_number(fewest, highest)};
}

std::unique_ptr<SearchSpace> recurrent_space_from(const JsonField& file) {
  const auto [fewest, most] = range_from(file["nodes"], 2, HighwayCell::most_nodes);
  return std::make_unique<RecurrentSpace>(
      RecurrentSpaceSettings{fewest, most, sizes_from(file["hidden"], most_hidden),
                             file.has("costs_cell_alone") && file["costs_cell_alone"].boolean()});
}

std::unique_ptr<SearchSpace> cell_space_from(const JsonField& file) {
  const auto [fewest, most] = range_from(file["blocks"], 1, most_blocks);
  const CellSize size{file["repeats"].whole_number(1), file["filters"].whole_number(2)};
  return std::make_unique<CellSpace>(CellSpaceSettings{fewest, most, usual_proxy(size), size});
}

std::unique_ptr<SearchSpace> compact_space_from(const JsonField& file) {
  const std::vector<JsonField> stages = file["stages"].items(1, most_stages);
  CompactSpaceSettings settings{sizes_from(file["resolutions"], most_resolution),
                                sizes_from(file["stem_widths"], most_width),
                                sizes_from(file["stem_strides"], most_stride),
                                {},
                                file["fewest_stages"].whole_number(1, static_cast<int>(stages.size())),
                                file["deepest"].whole_number(1, most_depth),
                                file["residuals"].boolean()};
  for (const JsonField& stage : stages)
    settings.stages.push_back(
        {sizes_from(stage["widths"], most_width), sizes_from(stage["strides"], most_stride)});
  return std::make_unique<CompactSpace>(settings);
}

}  // namespace

Json choices_to_json(const SearchSpace& space, const Architecture& architecture) {
  Json json = Json::object();
  for (std::size_t i = 0; const Decision& decision : space.decisions()) {
    if (const int option = architecture.choices.at(i++); option != Architecture::not_made) {
      json[decision.name] = decision.options[option];
    }
  }
  return json;
}

Architecture choices_from_json(const SearchSpace& space, const Json& choices) {
  const std::vector<std::string> given = JsonField(choices, "choices").keys();
  std::set<std::string> used;
  Architecture architecture = space.choose([&](int index) {
    const Decision& decision = space.decisions()[index];
    const auto entry = choices.find(decision.name);
    if (entry == choices.end()) fail<InputError>("the choice '", decision.name, "' is missing");
    const std::string name = entry->is_string() ? entry->get<std::string>() : to_text(*entry);
    const auto option = std::ranges::find(decision.options, name);
    if (option == decision.options.end()) {
      fail<InputError>("'", decision.name, "' is '", name, "'; expected one of ", to_text(decision.options));
    }
    used.insert(decision.name);
    return static_cast<int>(option - decision.options.begin());
  });
  for (const std::string& name : given) {
    if (!used.contains(name))
      fail<InputError>("the choice '", name, "' is not one that this architecture makes");
  }
  return architecture;
}

Json space_to_json(const SearchSpace& space) {
  Json json{{"format", format}, {"version", version}};
  if (const auto* cells = dynamic_cast<const CellSpace*>(&space)) {
    const CellSpaceSettings& settings = cells->settings();
    json.update({{"space", "cells"},
                 {"blocks", {settings.fewest_blocks, settings.most_blocks}},
                 {"repeats", settings.size.repeats},
                 {"filters", settings.size.filters}});
  } else if (const auto* compact = dynamic_cast<const CompactSpace*>(&space)) {
    const CompactSpaceSettings& settings = compact->settings();
    json.update({{"space", "compact"},
                 {"resolutions", settings.resolutions},
                 {"stem_widths", settings.stem_widths},
                 {"stem_strides", settings.stem_strides},
                 {"fewest_stages", settings.fewest_stages},
                 {"deepest", settings.deepest},
                 {"residuals", settings.residuals}});
    for (const auto& [widths, strides] : settings.stages)
      json["stages"].push_back({{"widths", widths}, {"strides", strides}});
  } else {
    const RecurrentSpaceSettings& settings = dynamic_cast<const RecurrentSpace&>(space).settings();
    json.update({{"space", "recurrent"},
                 {"nodes", {settings.fewest_nodes, settings.most_nodes}},
                 {"hidden", settings.hidden}});
    if (settings.costs_cell_alone) json["costs_cell_alone"] = true;
  }
  return json;
}

std::unique_ptr<SearchSpace> space_from_json(const Json& json) {
  require_format(json, format, version);
  const JsonField file(json);
  const std::string name = file["space"].text();
  if (name == "recurrent") return recurrent_space_from(file);
  if (name == "cells") return cell_space_from(file);
  if (name == "compact") return compact_space_from(file);
  file["space"].refuse("compact, cells or recurrent");
}

Json architecture_to_json(const SearchSpace& space, const Architecture& architecture) {
  Json json = space_to_json(space);
  json["choices"] = choices_to_json(space, architecture);
  return json;
}

void add_input(Json& file, const InputShape& input) {
  file["input"] = {{"height", input.height},
                   {"width", input.width},
                   {"channels", input.channels},
                   {"frame", frame_names[static_cast<int>(input.framing.frame)]}};
}

std::optional<InputShape> input_from_json(const Json& file) {
  if (!file.contains("input")) return std::nullopt;
  const JsonField input = JsonField(file)["input"];
  const auto* frame = std::ranges::find(frame_names, input["frame"].text());
  if (frame == frame_names.end()) input["frame"].refuse("crop, squash or pad");
  const auto size = [&](const char* key) { return input[key].whole_number(1, most_resolution); };
  return InputShape({size("height"), size("width"), size("channels")},
                    {static_cast<Frame>(frame - frame_names.begin())});
}

}  // namespace snug
