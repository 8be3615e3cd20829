#pragma once

#include <initializer_list>

#include <sys/resource.h>

namespace snug {

/// Whether `ulimit -v` or `ulimit -d` is set, as some batch systems do. Memory that is reserved and never
/// touched is otherwise free, but then counts in full.
inline bool address_space_is_limited() {
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) return true;
  }
  return false;
}

}  // namespace snug
