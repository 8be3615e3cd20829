#pragma once

#include <array>
#include <initializer_list>
#include <span>
#include <vector>

#include <snug/tensor/memory/buffer_pool.hpp>
#include <snug/tensor/random.hpp>
#include <snug/tensor/shape.hpp>

namespace snug {

/// Floats seen through a shape and strides. Copies and views share the same memory; `clone` does not.
class Tensor {
 public:
  using Strides = std::array<Index, Shape::max_rank>;

  /// Holds nothing: it has no elements, and is false.
  Tensor() = default;
  /// `values` in row-major order.
  Tensor(const Shape& shape, const std::vector<float>& values);

  static Tensor uninitialised(const Shape& shape);
  static Tensor full(const Shape& shape, float value);
  static Tensor zeros(const Shape& shape) { return full(shape, 0); }
  /// Uniform in [-bound, bound).
  static Tensor uniform(const Shape& shape, float bound, Random random);

  explicit operator bool() const { return buffer_ != nullptr; }
  const Shape& shape() const { return shape_; }
  int size(int axis) const { return shape_[axis]; }
  Index count() const { return buffer_ ? shape_.count() : 0; }
  const Strides& strides() const { return strides_; }
  bool is_contiguous() const;
  /// Whether another tensor can see this memory.
  bool is_shared() const { return buffer_.use_count() > 1; }

  /// The first element.
  float* data() const { return data_; }
  /// All elements of a contiguous tensor.
  std::span<float> values() const;
  float& at(std::initializer_list<int> position) const;
  /// The only element.
  float item() const;

  // Views.
  Tensor transpose(int a = 0, int b = 1) const;
  Tensor narrow(int axis, int start, int length) const;
  /// Repeats axes of size one, and adds leading axes, with a stride of zero.
  Tensor broadcast_to(const Shape& shape) const;
  /// A view if this tensor is contiguous, otherwise a copy.
  Tensor reshape(const Shape& shape) const;
  Tensor contiguous() const { return is_contiguous() ? *this : clone(); }

  Tensor clone() const;

  // These change the memory that this view sees. `source` is broadcast, and must not overlap it.
  void assign(const Tensor& source) const;
  void accumulate(const Tensor& source) const;

 private:
  void set_contiguous_shape(const Shape& shape);

  Buffer buffer_;
  float* data_ = nullptr;
  Shape shape_;
  Strides strides_{};
};

}  // namespace snug
