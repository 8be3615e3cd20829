// architecture.json: a space's settings and the choices made in it. docs/formats.md describes it.
#pragma once

#include <memory>
#include <optional>

#include <snug/nas/space.hpp>
#include <snug/nn/io/json.hpp>

namespace snug {

/// The options' names by the decisions' names.
Json choices_to_json(const SearchSpace& space, const Architecture& architecture);
Architecture choices_from_json(const SearchSpace& space, const Json& choices);

/// The file without its "choices". Both refuse a space that is not registered (see registry.hpp), by name.
Json space_to_json(const SearchSpace& space);
std::unique_ptr<SearchSpace> space_from_json(const Json& json);

Json architecture_to_json(const SearchSpace& space, const Architecture& architecture);

/// The size and the frame of a picture network's input, under the key "input". A file may lack it.
void add_input(Json& file, const InputShape& input);
std::optional<InputShape> input_from_json(const Json& file);

}  // namespace snug
