// Mixup (Zhang et al. 2018): training on blends of two pictures, and on the same blends of their labels.
#pragma once

#include <snug/autograd/variable.hpp>
#include <snug/data/batches.hpp>

namespace snug {

/// Each picture is blended with `share` of the next one in its batch.
class Mixup {
 public:
  explicit Mixup(float share) : share_(share) {}
  /// Half of the batches stay as they are, and the others get a share of up to a half.
  static Mixup drawn(Random random);

  Tensor images(const Batch& batch) const;
  /// The cross-entropy of the blended labels.
  Variable loss(const Variable& logits, const Batch& batch, float label_smoothing) const;

 private:
  float share_;
};

}  // namespace snug
