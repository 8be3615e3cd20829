// Which channels the next layers need most, and how those can stand in for the rest (He et al. 2017).
#pragma once

#include <snug/tensor/tensor.hpp>

namespace snug {

/// A dense layer, as a linear map of one pixel's channels, and what that input looks like on some pictures.
struct ChannelReader {
  Tensor weights;     // [outputs, channels]
  Tensor covariance;  // [channels, channels], positive definite
};

struct ChannelRanking {
  std::vector<int> order;  // the most useful channel first
  /// For k from 0 to all: the share of the readers' output variance that the first k channels cannot explain.
  std::vector<float> unexplained;
};

/// Greedy forward selection: each next channel is the one that explains the most of what is still unexplained
/// in the readers' outputs. A channel that repeats a chosen one therefore comes late, however strong it is.
ChannelRanking rank_channels(std::span<const ChannelReader> readers);

/// The weights, [outputs, kept], with which the first `kept` channels give the reader's outputs with the
/// least squared error, apart from a constant. `factor` is inverse_cholesky(reader.covariance).
Tensor refitted_weights(const ChannelReader& reader, const Tensor& factor, int kept);

}  // namespace snug
