#include <algorithm>

#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/lane_map.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

MapShape image_shape(const Tensor& images) {
  if (images.shape().rank() != 4 || images.count() == 0) {
    fail("feature map: expected [batch, height, width, channels], got ", images.shape());
  }
  return {images.size(1), images.size(2), images.size(3)};
}

/// Calls `body(in_map, in_images)` with each pair of matching elements.
template <class Body>
void for_each_pair(const LaneMap& map, const Tensor& images, const Body& body) {
  const Groups groups = map.groups();
  const int channels = map.shape().channels, pixels = map.shape().pixels();
  const Index image = map.shape().count();
  const int bands = divide_up(pixels, 1024);
  parallel_for(groups.count * bands, [&](int task) {
    const int group = task / bands, lanes = groups.lanes, live_lanes = groups[group].live_lanes;
    const kernels::Range own = part_of(pixels, task % bands, bands);
    for (Index pixel = own.begin; pixel < own.end; ++pixel) {
      for (int channel = 0; channel < channels; ++channel) {
        float* vector = map.plane(channel, group) + pixel * lanes;
        float* first = images.data() + image * group * lanes + pixel * channels + channel;
        for (int lane = 0; lane < live_lanes; ++lane) body(vector[lane], first[lane * image]);
      }
    }
  });
}

}  // namespace

Groups::Groups(int samples)
    : isa(&isa_for(samples)), batch(samples), lanes(isa->lanes), count(divide_up(samples, lanes)) {}

LaneMap::LaneMap(int batch, const MapShape& shape) : batch_(batch), shape_(shape) {
  const Groups all = groups();
  group_stride_ = Index{shape.pixels()} * all.lanes;
  // An odd number of 256-byte units, or every channel would fall into the same cache sets.
  constexpr Index unit = 64;
  channel_stride_ = ((group_stride_ * all.count + unit - 1) / unit | 1) * unit;
  buffer_ = allocate(channel_stride_ * shape.channels);
}

LaneMap::LaneMap(const Tensor& images) : LaneMap(images.size(0), image_shape(images)) {
  const Groups all = groups();
  for (int channel = 0; batch_ % all.lanes != 0 && channel < shape_.channels; ++channel) {
    std::fill_n(plane(channel, all.count - 1), group_stride_, 0.0F);
  }
  for_each_pair(*this, images.contiguous(), [](float& to, float from) { to = from; });
}

Tensor LaneMap::to_tensor() const {
  Tensor images = Tensor::uninitialised({batch_, shape_.height, shape_.width, shape_.channels});
  for_each_pair(*this, images, [](float from, float& to) { to = from; });
  return images;
}

}  // namespace snug
