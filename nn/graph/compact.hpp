// Plain networks of a stem and a few stages, from layers that every export can carry.
#pragma once

#include <array>

#include <snug/nn/graph/graph.hpp>

namespace snug {

enum class BlockKind {
  separable,  // depthwise, 1x1
  inverted,   // 1x1 to several times the width, depthwise, 1x1 without an activation (Sandler et al. 2018)
  dense,      // 3x3, whatever the stage's kernel
  /// Like `separable`, with two changes. With a stride, the depthwise layer is 5x5, and the 1x1 also reads a
  /// max pool, so that less is lost. And the residual is the input before its activation (He et al. 2016).
  pooled,
};
inline constexpr std::array block_names{"separable", "inverted", "dense", "pooled"};

constexpr int usual_expansion = 3;

/// Its first block has the stride and changes the width.
struct Stage {
  BlockKind block = BlockKind::separable;
  int depth = 1, width = 8, kernel = 3, stride = 2;
  int expansion = usual_expansion;  // of an inverted block
  /// Squeeze-and-excitation (Hu et al. 2018): inside each inverted block, or else once after the stage.
  bool excites = false;
};

struct CompactNetwork {
  int resolution = 32;  // the input's height
  int stem_width = 8, stem_stride = 2;
  Activation activation = Activation::relu;
  bool residuals = true;  // around every block that keeps its input's shape
  std::vector<Stage> stages;
  int head_width = 0;  // of a last 1x1 convolution before the pooling, if there is one
};

Graph build_compact(const CompactNetwork& network, const Task& task);

/// Those that a description can name.
inline constexpr std::array compact_activations{Activation::relu, Activation::hard_swish, Activation::swish};

/// Such as "32 px, stem 16/2, 2 separable 3x3 of 24, 3 inverted 5x5 of 48/2 x4 +se, head 128, relu".
std::string to_string(const CompactNetwork& network);

}  // namespace snug
