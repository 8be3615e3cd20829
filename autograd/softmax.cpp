#include <cmath>

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {

Variable softmax(const Variable& logits, int axis) { return exp(log_softmax(logits, axis)); }

Variable log_softmax(const Variable& logits, int axis) {
  if (logits.shape().require_axis("softmax", axis) != logits.shape().rank() - 1)
    return transpose(log_softmax(transpose(logits, axis, -1)), axis, -1);  // the kernel takes whole rows
  const Tensor x = logits.value().contiguous(), y = Tensor::uninitialised(x.shape());
  const int classes = x.size(-1);
  for (Index at = 0; at < x.count(); at += classes) isa().log_softmax(x.data() + at, classes, y.data() + at);
  return Variable::result(y, {logits.node()}, [y, logits = logits.sink()](const Tensor& g) {
    const auto derivative = [](float dy, float log_p, float row_sum) {
      return dy - std::exp(log_p) * row_sum;
    };
    logits.add(map(derivative, g, y, sum_to(g, y.shape().with(-1, 1))));
  });
}

Variable cross_entropy(const Variable& logits, std::span<const int> labels, float smoothing) {
  if (logits.shape().rank() != 2 || logits.value().count() == 0)
    fail("cross_entropy: expected logits of [samples, classes], got ", logits.shape());
  const Tensor x = logits.value().contiguous(), dx = Tensor::uninitialised(x.shape());
  const int samples = x.size(0), classes = x.size(1);
  if (std::ssize(labels) != samples)
    fail("cross_entropy: ", labels.size(), " labels for logits of ", x.shape());
  float total = 0;
  for (Index at = 0; const int label : labels) {
    if (label < 0 || label >= classes) fail("cross_entropy: label ", label, " with ", classes, " classes");
    total += isa().cross_entropy(x.data() + at, classes, label, smoothing, 1, dx.data() + at);
    at += classes;
  }
  const float share = 1 / static_cast<float>(samples);
  return Variable::result(
      Tensor::full({}, total * share), {logits.node()},
      [=, logits = logits.sink()](const Tensor& g) { logits.add(dx * (g.item() * share)); });
}

}  // namespace snug
