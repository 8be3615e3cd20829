#include <algorithm>
#include <set>

#include <snug/nas/architecture_file.hpp>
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

Json architecture_to_json(const SearchSpace& space, const Architecture& architecture) {
  Json json{{"format", format}, {"version", version}};
  if (const auto* cells = dynamic_cast<const CellSpace*>(&space)) {
    const CellSpaceSettings& settings = cells->settings();
    json.update({{"space", "cells"},
                 {"blocks", {settings.fewest_blocks, settings.most_blocks}},
                 {"repeats", settings.size.repeats},
                 {"filters", settings.size.filters}});
  } else {
    const RecurrentSpaceSettings& settings = dynamic_cast<const RecurrentSpace&>(space).settings();
    json.update({{"space", "recurrent"},
                 {"nodes", {settings.fewest_nodes, settings.most_nodes}},
                 {"hidden", settings.hidden}});
  }
  json["choices"] = choices_to_json(space, architecture);
  return json;
}

SavedArchitecture architecture_from_json(const Json& json) {
  require_format(json, format, version);
  const std::string name = json.at("space");
  if (name == "recurrent") {
    std::vector<int> sizes;
    for (const Json& size : json.at("hidden")) sizes.push_back(whole_number(size));
    const RecurrentSpace space(
        {whole_number(json.at("nodes").at(0)), whole_number(json.at("nodes").at(1)), sizes});
    const Architecture architecture = choices_from_json(space, json.at("choices"));
    return SavedHighway{space.cell(architecture), space.hidden(architecture)};
  }
  if (name != "cells") fail<InputError>("unknown space '", name, "'");
  const CellSpace space({.fewest_blocks = whole_number(json.at("blocks").at(0)),
                         .most_blocks = whole_number(json.at("blocks").at(1)),
                         .size = {whole_number(json.at("repeats")), whole_number(json.at("filters"))}});
  return SavedCells{space.genotype(choices_from_json(space, json.at("choices"))), space.settings().size};
}

}  // namespace snug
