// From stored bytes to the float batches that networks take.
#pragma once

#include <optional>

#include <snug/data/camera_effects.hpp>
#include <snug/data/images.hpp>
#include <snug/data/normalisation.hpp>
#include <snug/tensor/tensor.hpp>

namespace snug {

/// The mean and the standard deviation of each channel.
Normalisation measure_normalisation(const Subset& pictures);

struct Augmentation {
  int shift = 0;      // pad with this many pixels, then crop at random
  bool flip = false;  // mirror half of the pictures
  int cutout = 0;     // the side of a square, centred on a random pixel, that is set to the mean
  float erase = 0;    // random erasing: the probability of noise over a rectangle of 2% to 40% of the picture
                      // (Zhong et al. 2017)
  float zoom = 0;     // scales each side by a factor within this share of 1
  /// Pads with the picture's own pixels, not with black: its reflection where it may be mirrored, or else its
  /// edge.
  bool extend = false;
  float moved = 1;  // the share of the pictures that are shifted and zoomed
  /// With these, pictures are also moved by bilinear interpolation, not by nearest neighbour.
  std::optional<CameraEffects> camera;
};

struct Batch {
  Tensor images;  // [batch, height, width, channels], normalised
  std::vector<int> labels;
};

/// All of `pictures`, in order and unchanged.
Batch make_batch(const Subset& pictures, const Normalisation& normalisation);
/// All of `pictures`, augmented. Picture i draws from `random.fork(first + i)`.
Batch make_batch(const Subset& pictures, const Normalisation& normalisation, const Augmentation& augmentation,
                 const Random& random, int first = 0);

/// The trainer's data loader: an endless series of shuffled epochs. A batch depends only on the seed and its
/// step, so there is no position to save.
class BatchStream {
 public:
  /// The batch is cut down to the number of pictures if there are fewer.
  BatchStream(Subset pictures, Normalisation normalisation, int batch, Augmentation augmentation,
              Random random);

  int batch() const { return batch_; }
  /// Counts whole batches only (drop_last): the pictures left over differ from epoch to epoch.
  int steps_per_epoch() const { return pictures_.size() / batch_; }
  /// The pictures of a step, at the size `shape`.
  Subset pictures_at(int step, const MapShape& shape);
  /// How the augmentation changes in the course of a run.
  struct Strength {
    float heavier = 0;  // at 1 the shifts are twice as long, and half of the pictures are partly erased
    float moved = 1;    // multiplies `Augmentation::moved`
  };
  /// A micro-batch: `count` of a step's `pictures` from `first` on, augmented. Threads may call this at the
  /// same time.
  Batch micro_batch(const Subset& pictures, int step, int first, int count, Strength strength) const;
  Batch at(int step) { return micro_batch(pictures_at(step, pictures_.images->shape), step, 0, batch_, {}); }

 private:
  Subset pictures_, shuffled_;
  Normalisation normalisation_;
  int batch_, shuffled_epoch_ = -1;
  Augmentation augmentation_;
  Random random_;
};

}  // namespace snug
