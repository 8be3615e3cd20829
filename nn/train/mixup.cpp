#include <algorithm>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nn/train/mixup.hpp>
#include <snug/tensor/elementwise.hpp>

namespace snug {

Mixup Mixup::drawn(Random random) { return Mixup(random.chance(0.5F) ? random.uniform() / 2 : 0); }

Tensor Mixup::images(const Batch& batch) const {
  if (share_ == 0) return batch.images;
  Tensor blends = Tensor::uninitialised(batch.images.shape());
  const int count = blends.size(0);
  for (int i = 0; i < count; ++i) {
    for_each_element(
        [share = share_](float& blend, float own, float next) { blend = own + share * (next - own); },
        blends.narrow(0, i, 1), batch.images.narrow(0, i, 1), batch.images.narrow(0, (i + 1) % count, 1));
  }
  return blends;
}

Variable Mixup::loss(const Variable& logits, const Batch& batch, float label_smoothing) const {
  Variable own = cross_entropy(logits, batch.labels, label_smoothing);
  if (share_ == 0) return own;
  std::vector<int> next_labels = batch.labels;
  std::rotate(next_labels.begin(), next_labels.begin() + 1, next_labels.end());
  return own * (1 - share_) + cross_entropy(logits, next_labels, label_smoothing) * share_;
}

}  // namespace snug
