// MobileNet v1 (Howard et al. 2017), and the steps by which Desai et al. (2020) thin it.
#pragma once

#include <snug/nn/graph/graph.hpp>

namespace snug {

enum class MobileNet {
  v1,
  separable,   // their Table I: narrower, and with one batch norm in each separable layer
  shallow,     // Table II: five layers fewer, and 728 channels at the end
  ultra_thin,  // Table IV: Swish, at a width of 0.69
};

/// Every layer's channels are multiplied by `width` and rounded down.
Graph mobilenet(MobileNet kind, double width, const Task& task);

}  // namespace snug
