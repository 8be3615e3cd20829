// What differs between the camera that took the training photos and the one on the device.
#pragma once

#include <snug/tensor/random.hpp>
#include <snug/tensor/shape.hpp>
#include <snug/tensor/window.hpp>

namespace snug {

/// How strong each effect may be, or, once drawn, how strong it is in one picture. Zero changes nothing.
struct CameraEffects {
  float exposure = 0;       // the logarithm of a gain on all channels
  float red = 0, blue = 0;  // white balance: the logarithm of a gain on that channel alone
  float contrast = 0;       // the logarithm of a factor on each value's distance from the picture's mean
  float blur = 0;           // the weight w of the kernel [w, 1 - 2w, w], along both axes
  float noise = 0;          // its standard deviation, in pixel values
  float turn = 0;           // radians

  /// Dim rooms and bright ones, a cast from lamps or from a cheap sensor, a soft lens, a crooked mount.
  static CameraEffects usual();
  /// Random effects within these. Many pictures get none, so that the clean ones stay the likeliest.
  CameraEffects drawn(Random random) const;
};

/// Where a picture's output pixels come from, about its centre.
struct Viewpoint {
  float down = 0, across = 0;           // a shift, in pixels
  float row_step = 1, column_step = 1;  // stored pixels for each output pixel
  bool mirrored = false;
};

/// Writes `image` to `to` as values from 0 to 255: resampled bilinearly from `view`, with its edge continued,
/// and with `effects`. `random` gives the noise.
void photograph(const std::uint8_t* image, const MapShape& shape, const Viewpoint& view,
                const CameraEffects& effects, Random random, float* to);

}  // namespace snug
