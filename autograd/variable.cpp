#include <snug/autograd/variable.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

void Sink::add(const Tensor& gradient) const {
  if (!node) return;
  if (gradient.shape() != shape)
    fail("backward: a gradient of ", gradient.shape(), " for a value of ", shape);
  if (node->gradient) {
    open().accumulate(gradient);
  } else if (node->inputs().empty() && (gradient.is_shared() || !gradient.is_contiguous())) {
    node->gradient = gradient.clone();  // a leaf's is handed out, and may be clipped or scaled in place
  } else {
    node->gradient = gradient;  // shared until a second one arrives
  }
}

const Tensor& Sink::open() const {
  Tensor& sum = node->gradient;
  if (!sum) sum = Tensor::zeros(shape);
  if (sum.is_shared() || !sum.is_contiguous()) sum = sum.clone();
  return sum;
}

Variable Variable::trainable(Tensor value) {
  Variable leaf(std::move(value));
  leaf.node_ = std::make_shared<TensorNode>();
  return leaf;
}

void Variable::clear_gradient() const {
  if (node_) node_->gradient = {};
}

void Variable::backward() const {
  if (value_.count() != 1) fail("backward: expected a single value, got shape ", shape());
  if (!node_) fail("backward: this value depends on nothing trainable, or was computed under NoGradient");
  sink().add(Tensor::full(shape(), 1));
  Node::run_backward(node_);
}

}  // namespace snug
