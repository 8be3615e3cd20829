#pragma once

#include <vector>

namespace snug {

/// All values of an enumeration, in order. It needs a `name_of` that is null past the last value, as a switch
/// over all of them gives, so there is no list or count to keep in step.
template <class Enumeration>
std::vector<Enumeration> all_values() {
  std::vector<Enumeration> values;
  for (int value = 0; name_of(static_cast<Enumeration>(value)); ++value)
    values.push_back(static_cast<Enumeration>(value));
  return values;
}

}  // namespace snug
