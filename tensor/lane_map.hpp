#pragma once

#include <algorithm>

#include <snug/tensor/tensor.hpp>
#include <snug/tensor/window.hpp>

namespace snug {

/// A batch cut into groups of as many samples as a vector has lanes.
struct Groups {
  explicit Groups(int samples);

  kernels::Group operator[](int index) const { return {index, std::min(lanes, batch - index * lanes)}; }

  const kernels::Table* isa;  // that works on them
  int batch, lanes, count;
};

/// A batch of feature maps as the training kernels hold it: [channel][group][height][width][lane].
///
/// Searched networks have 6 or 353 channels and maps down to 1x1, so only the batch fills vectors well. With
/// it in the lanes every kernel is its scalar loop on whole vectors. Channels are outermost so that each is
/// contiguous: a depthwise layer streams it, and a concatenation is just a list of channels.
class LaneMap {
 public:
  /// Holds nothing, and is false.
  LaneMap() = default;
  /// Uninitialised.
  LaneMap(int batch, const MapShape& shape);
  /// From [batch, height, width, channels]. Spare lanes are zero.
  explicit LaneMap(const Tensor& images);

  /// [batch, height, width, channels]
  Tensor to_tensor() const;

  explicit operator bool() const { return buffer_ != nullptr; }
  bool is_shared() const { return buffer_.use_count() > 1; }
  Groups groups() const { return Groups(batch_); }
  const MapShape& shape() const { return shape_; }
  Index channel_stride() const { return channel_stride_; }
  float* plane(int channel, int group = 0) const {
    return buffer_.get() + channel * channel_stride_ + group * group_stride_;
  }

 private:
  Buffer buffer_;
  int batch_ = 0;
  MapShape shape_;
  Index group_stride_ = 0, channel_stride_ = 0;
};

}  // namespace snug
