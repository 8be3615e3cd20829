// Elementwise arithmetic on tensors of any strides, with broadcasting.
#pragma once

#include <utility>

#include <snug/tensor/tensor.hpp>

namespace snug {

namespace detail {

struct Cursor {
  float* data;
  const Index* strides;
};

template <class Body, class... Cursors>
void walk(const Body& body, const int* sizes, int axes, Cursors... at) {
  if (axes > 1) {
    for (int i = 0; i < *sizes; ++i) {
      walk(body, sizes + 1, axes - 1, Cursor{at.data + i * *at.strides, at.strides + 1}...);
    }
  } else if (((*at.strides == 1) && ...)) {
    for (int i = 0; i < *sizes; ++i) body(at.data[i]...);  // apart, so that the compiler vectorises it
  } else {
    for (int i = 0; i < *sizes; ++i) body(at.data[i * *at.strides]...);
  }
}

}  // namespace detail

/// Calls `body(a, b, ...)` with the matching elements of tensors of one shape, in row-major order.
template <class Body, class... Tensors>
void for_each_element(const Body& body, const Tensor& first, const Tensors&... others) {
  if (first.is_contiguous() && (others.is_contiguous() && ...)) {
    const Index count = first.count();
    [&](auto*... data) {
      for (Index i = 0; i < count; ++i) body(data[i]...);
    }(first.data(), others.data()...);
    return;
  }
  // Last axes that all have in one piece count as one, or a [256, 64, 1, 1] would be walked value by value.
  std::array<int, Shape::max_rank> sizes{};
  std::ranges::copy(first.shape(), sizes.begin());
  int axes = first.shape().rank(), run = 1;
  const auto joins = [&](const Tensor& tensor) {
    return sizes[axes - 1] == 1 || tensor.strides()[axes - 1] == run;
  };
  for (; axes > 0 && joins(first) && (joins(others) && ...); --axes) run *= sizes[axes - 1];
  const auto cursor = [](const Tensor& tensor) {
    return detail::Cursor{tensor.data(), tensor.strides().data()};
  };
  const auto each_run = [&](auto&... starts) {
    for (int i = 0; i < run; ++i) body((&starts)[i]...);
  };
  if (run == 1) return detail::walk(body, sizes.data(), axes, cursor(first), cursor(others)...);
  detail::walk(each_run, sizes.data(), axes, cursor(first), cursor(others)...);
}

/// A new tensor of `function(a, b, ...)`, over the shape that the operands broadcast to.
template <class Function, class... Tensors>
Tensor map(const Function& function, const Tensors&... operands) {
  Shape shape;
  ((shape = broadcast(shape, operands.shape())), ...);
  Tensor result = Tensor::uninitialised(shape);
  for_each_element([&](float& out, auto... in) { out = function(in...); }, result,
                   operands.broadcast_to(shape)...);
  return result;
}

Tensor operator+(const Tensor& a, const Tensor& b);
Tensor operator-(const Tensor& a, const Tensor& b);
Tensor operator*(const Tensor& a, const Tensor& b);
Tensor operator/(const Tensor& a, const Tensor& b);
Tensor operator*(const Tensor& a, float factor);

/// Sums over the axes that broadcasting `shape` would repeat. The empty shape gives the sum of everything.
Tensor sum_to(const Tensor& tensor, const Shape& shape);

}  // namespace snug
