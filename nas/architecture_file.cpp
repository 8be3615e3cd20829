#include <algorithm>
#include <set>

#include <snug/nas/architecture_file.hpp>
#include <snug/nn/graph/files.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-architecture";
constexpr int version = 1;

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

Json architecture_to_json(const CellSpace& space, const Architecture& architecture) {
  const CellSpaceSettings& settings = space.settings();
  return {{"format", format},
          {"version", version},
          {"space", "cells"},
          {"blocks", {settings.fewest_blocks, settings.most_blocks}},
          {"repeats", settings.size.repeats},
          {"filters", settings.size.filters},
          {"choices", choices_to_json(space, architecture)}};
}

SavedCells architecture_from_json(const Json& json) {
  require_format(json, format, version);
  if (const std::string name = json.at("space"); name != "cells")
    fail<InputError>("unknown space '", name, "'");
  const CellSpace space({.fewest_blocks = whole_number(json.at("blocks").at(0)),
                         .most_blocks = whole_number(json.at("blocks").at(1)),
                         .size = {whole_number(json.at("repeats")), whole_number(json.at("filters"))}});
  return {space.genotype(choices_from_json(space, json.at("choices"))), space.settings().size};
}

}  // namespace snug
