#pragma once

#include <snug/autograd/node.hpp>
#include <snug/tensor/tensor.hpp>

namespace snug {

using TensorNode = NodeOf<Tensor>;

/// Where a variable's gradient goes. Holding one does not keep the variable's value alive.
struct Sink {
  std::shared_ptr<TensorNode> node;  // null for a constant
  Shape shape;

  explicit operator bool() const { return node != nullptr; }
  /// Adds a gradient of exactly `shape`. Does nothing for a constant.
  void add(const Tensor& gradient) const;
  /// The gradient so far, to add to in place: contiguous, unshared, and zero at first.
  const Tensor& open() const;
};

/// A tensor that remembers how it was computed.
class Variable {
 public:
  /// Holds nothing, and is false.
  Variable() = default;
  /// A constant.
  explicit Variable(Tensor value) : value_(std::move(value)) {}
  /// A leaf that collects its gradient.
  static Variable trainable(Tensor value);

  /// The result of an operation. `backward(gradient)` adds to the sinks of `inputs`.
  template <class Backward>
  static Variable result(Tensor value, Nodes inputs, Backward&& backward) {
    Variable output(std::move(value));
    output.node_ = TensorNode::record(std::move(inputs), std::forward<Backward>(backward));
    return output;
  }

  explicit operator bool() const { return static_cast<bool>(value_); }
  const Tensor& value() const { return value_; }
  const Shape& shape() const { return value_.shape(); }
  int size(int axis) const { return value_.size(axis); }
  const std::shared_ptr<TensorNode>& node() const { return node_; }
  Sink sink() const { return {node_, shape()}; }

  /// A leaf's gradient, in memory that no other leaf shares; false if none has reached it since it was
  /// cleared.
  Tensor gradient() const { return node_ ? node_->gradient : Tensor(); }
  void clear_gradient() const;

  /// Adds the derivative of this single value to the gradient of every leaf that it depends on.
  void backward() const;

 private:
  Tensor value_;
  std::shared_ptr<TensorNode> node_;
};

}  // namespace snug
