#pragma once

#include <snug/nas/feasibility.hpp>

namespace snug {

/// Architectures that fit, for when there is no time to search: the space's regular designs, those with the
/// most MACs first, or else a simple one grown to the budget. Under a latency limit the quickest comes last.
std::vector<Architecture> first_guesses(const Problem& problem);

}  // namespace snug
