#pragma once

#include <snug/nas/feasibility.hpp>

namespace snug::test {

/// GCC 12 warns of uninitialised members where nested braces build a Problem in place.
inline Problem problem_of(const SearchSpace& space, const Task& task, const Objective& objective) {
  return {space, task, objective};
}

}  // namespace snug::test
