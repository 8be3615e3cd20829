#include <cmath>

#include <snug/autograd/softmax.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/isa.hpp>

namespace snug {
namespace {

Tensor rows_of(const char* operation, const Variable& logits) {
  if (logits.shape().rank() != 2 || logits.value().count() == 0) {
    fail(operation, ": expected logits of [samples, classes], got ", logits.shape());
  }
  return logits.value().contiguous();
}

}  // namespace

Variable log_softmax(const Variable& logits) {
  const Tensor x = rows_of("log_softmax", logits), y = Tensor::uninitialised(x.shape());
  const int classes = x.size(1);
  for (Index at = 0; at < x.count(); at += classes) isa().log_softmax(x.data() + at, classes, y.data() + at);
  return Variable::result(y, {logits.node()}, [y, logits = logits.sink()](const Tensor& g) {
    const auto derivative = [](float dy, float log_p, float row_sum) {
      return dy - std::exp(log_p) * row_sum;
    };
    logits.add(map(derivative, g, y, sum_to(g, {y.size(0), 1})));
  });
}

Variable cross_entropy(const Variable& logits, std::span<const int> labels, float smoothing) {
  const Tensor x = rows_of("cross_entropy", logits), dx = Tensor::uninitialised(x.shape());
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
