#include <algorithm>
#include <set>

#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nas/spaces/registry.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/io/json_field.hpp>

namespace snug {
namespace {

constexpr const char* format = "snug-architecture";
constexpr int version = 2;
constexpr int max_input_side = 4096;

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
  Json json{{"format", format}, {"version", version}, {"space", kind_of(space).name}};
  space.save_settings(json);
  return json;
}

std::unique_ptr<SearchSpace> space_from_json(const Json& json) {
  require_format(json, format, version);
  const JsonField file(json);
  const SpaceKind* kind = find_space(file["space"].text());
  if (!kind) file["space"].refuse(space_list());
  return kind->read(file);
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
  const auto size = [&](const char* key) { return input[key].whole_number(1, max_input_side); };
  return InputShape({size("height"), size("width"), size("channels")},
                    {static_cast<Frame>(frame - frame_names.begin())});
}

}  // namespace snug
