#include <algorithm>
#include <set>

#include <snug/nas/architecture_file.hpp>
#include <snug/nas/cell_space.hpp>
#include <snug/nas/compact_space.hpp>
#include <snug/nas/recurrent_space.hpp>
#include <snug/nn/graph/files.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-architecture";
constexpr int version = 2;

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
  std::set<std::string> used;
  Architecture architecture = space.choose([&](int index) {
    const Decision& decision = space.decisions()[index];
    const auto entry = choices.find(decision.name);
    if (entry == choices.end()) fail<InputError>("the choice '", decision.name, "' is missing");
    const std::string name =
        entry->is_string() ? entry->get<std::string>() : std::to_string(whole_number(*entry));
    const auto option = std::ranges::find(decision.options, name);
    if (option == decision.options.end()) {
      fail<InputError>("'", decision.name, "' is '", name, "'; expected one of ", to_text(decision.options));
    }
    used.insert(decision.name);
    return static_cast<int>(option - decision.options.begin());
  });
  for (const auto& [name, option] : choices.items()) {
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
  const auto numbers = [](const Json& list) {
    std::vector<int> values;
    for (const Json& value : list) values.push_back(whole_number(value));
    return values;
  };
  const auto range_end = [&](const char* key, int end) { return whole_number(json.at(key).at(end)); };
  const std::string name = json.at("space");
  if (name == "recurrent") {
    return std::make_unique<RecurrentSpace>(
        RecurrentSpaceSettings{range_end("nodes", 0), range_end("nodes", 1), numbers(json.at("hidden")),
                               json.value("costs_cell_alone", false)});
  }
  if (name == "cells") {
    const CellSize size{whole_number(json.at("repeats")), whole_number(json.at("filters"))};
    return std::make_unique<CellSpace>(
        CellSpaceSettings{range_end("blocks", 0), range_end("blocks", 1), usual_proxy(size), size});
  }
  if (name != "compact") fail<InputError>("unknown space '", name, "'");
  CompactSpaceSettings settings{numbers(json.at("resolutions")),
                                numbers(json.at("stem_widths")),
                                numbers(json.at("stem_strides")),
                                {},
                                whole_number(json.at("fewest_stages")),
                                whole_number(json.at("deepest")),
                                json.at("residuals")};
  for (const Json& stage : json.at("stages"))
    settings.stages.push_back({numbers(stage.at("widths")), numbers(stage.at("strides"))});
  return std::make_unique<CompactSpace>(settings);
}

Json architecture_to_json(const SearchSpace& space, const Architecture& architecture) {
  Json json = space_to_json(space);
  json["choices"] = choices_to_json(space, architecture);
  return json;
}

}  // namespace snug
