// architecture.json: a space's settings and the choices made in it. docs/formats.md describes it.
#pragma once

#include <variant>

#include <snug/nas/cell_space.hpp>
#include <snug/nn/graph/json.hpp>

namespace snug {

/// The options' names by the decisions' names.
Json choices_to_json(const SearchSpace& space, const Architecture& architecture);
Architecture choices_from_json(const SearchSpace& space, const Json& choices);

struct SavedCells {
  Genotype genotype;
  CellSize size;
};

struct SavedHighway {
  HighwayCell cell;
  int hidden = 0;
};

using SavedArchitecture = std::variant<SavedCells, SavedHighway>;

/// For snug's own spaces.
Json architecture_to_json(const SearchSpace& space, const Architecture& architecture);
SavedArchitecture architecture_from_json(const Json& json);

}  // namespace snug
