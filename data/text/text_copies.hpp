// Finds repeated passages, also where a copy is shifted, wrapped anew or lightly edited.
#pragma once

#include <span>
#include <vector>

namespace snug {

constexpr int no_source = -1;

/// For each of `words`, the earlier position that it was copied from, or `no_source`. A word that was edited
/// into a copy has the source of the word before it.
std::vector<int> find_sources(std::span<const int> words);

/// For each of a TokenisedText's `tokens`, whether it is in a copy of a passage of the `others`.
std::vector<bool> find_copies(std::span<const int> tokens, std::span<const int> others);

}  // namespace snug
