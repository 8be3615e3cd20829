#pragma once

#include <algorithm>

#include <snug/tensor/window.hpp>

namespace snug {

/// The pixels that a window needs before and after a map. A shifted one can start inside it, and so `skip`
/// some.
struct ExplicitPadding {
  explicit ExplicitPadding(const kernels::Axis& axis)
      : before(std::max(axis.pad, 0)),
        after(std::max(span(axis, axis.out) - axis.pad - axis.in, 0)),
        skip(std::max(-axis.pad, 0)) {}
  int before, after, skip;
};

}  // namespace snug
