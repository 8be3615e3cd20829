#include <algorithm>

#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/tensor.hpp>

namespace snug {

Tensor::Tensor(const Shape& shape, const std::vector<float>& values) : Tensor(uninitialised(shape)) {
  if (std::ssize(values) != count())
    fail("tensor: shape ", shape, " needs ", count(), " values, got ", values.size());
  std::ranges::copy(values, data_);
}

Tensor Tensor::uninitialised(const Shape& shape) {
  Tensor tensor;
  tensor.buffer_ = allocate(shape.count());
  tensor.data_ = tensor.buffer_.get();
  tensor.set_contiguous_shape(shape);
  return tensor;
}

Tensor Tensor::full(const Shape& shape, float value) {
  Tensor tensor = uninitialised(shape);
  std::fill_n(tensor.data_, tensor.count(), value);
  return tensor;
}

Tensor Tensor::uniform(const Shape& shape, float bound, Random random) {
  Tensor tensor = uninitialised(shape);
  for (float& value : tensor.values()) value = bound * (2 * random.uniform() - 1);
  return tensor;
}

void Tensor::set_contiguous_shape(const Shape& shape) {
  shape_ = shape;
  Index stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides_[axis] = stride;
    stride *= shape[axis];
  }
}

bool Tensor::is_contiguous() const {
  Index stride = 1;
  for (int axis = shape_.rank() - 1; axis >= 0; --axis) {
    if (shape_[axis] > 1 && strides_[axis] != stride) return false;
    stride *= shape_[axis];
  }
  return true;
}

std::span<float> Tensor::values() const {
  if (!is_contiguous()) fail("values: this view of shape ", shape_, " is not contiguous");
  return {data_, static_cast<std::size_t>(count())};
}

float& Tensor::at(std::initializer_list<int> position) const {
  if (!*this) fail("at: the tensor holds nothing");
  if (std::ssize(position) != shape_.rank()) fail("at: ", position.size(), " indices for shape ", shape_);
  float* element = data_;
  for (int axis = 0; const int index : position) {
    if (index < 0 || index >= shape_[axis])
      fail("at: index ", index, " is outside axis ", axis, " of ", shape_);
    element += index * strides_[axis++];
  }
  return *element;
}

float Tensor::item() const {
  if (count() != 1) fail("item: expected one element, got shape ", shape_);
  return *data_;
}

Tensor Tensor::transpose(int a, int b) const {
  a = shape_.require_axis("transpose", a);
  b = shape_.require_axis("transpose", b);
  Tensor view = *this;
  view.shape_ = shape_.with(a, shape_[b]).with(b, shape_[a]);
  std::swap(view.strides_[a], view.strides_[b]);
  return view;
}

Tensor Tensor::narrow(int axis, int start, int length) const {
  axis = shape_.require_axis("narrow", axis);
  if (start < 0 || length < 0 || start > shape_[axis] - length) {
    fail("narrow: ", length, " from ", start, " is outside axis ", axis, " of ", shape_);
  }
  Tensor view = *this;
  view.shape_ = shape_.with(axis, length);
  view.data_ += start * strides_[axis];
  return view;
}

Tensor Tensor::broadcast_to(const Shape& shape) const {
  if (!*this) fail("broadcast: the tensor holds nothing");
  if (shape == shape_) return *this;
  if (broadcast(shape_, shape) != shape) fail("broadcast: cannot stretch ", shape_, " to ", shape);
  Tensor view = *this;
  view.shape_ = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int own = axis - (shape.rank() - shape_.rank());
    view.strides_[axis] = own >= 0 && shape_[own] != 1 ? strides_[own] : 0;
  }
  return view;
}

Tensor Tensor::reshape(const Shape& shape) const {
  if (!*this) fail("reshape: the tensor holds nothing");
  if (shape.count() != count()) fail("reshape: ", shape_, " does not hold as many elements as ", shape);
  Tensor view = contiguous();
  view.set_contiguous_shape(shape);
  return view;
}

Tensor Tensor::clone() const {
  if (!*this) return {};
  Tensor copy = uninitialised(shape_);
  copy.assign(*this);
  return copy;
}

void Tensor::assign(const Tensor& source) const {
  for_each_element([](float& to, float from) { to = from; }, *this, source.broadcast_to(shape_));
}

void Tensor::accumulate(const Tensor& source) const {
  for_each_element([](float& to, float from) { to += from; }, *this, source.broadcast_to(shape_));
}

}  // namespace snug
