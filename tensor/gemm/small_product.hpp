#pragma once

#include <snug/tensor/isa.hpp>
#include <snug/tensor/tensor.hpp>

namespace snug {

/// c = a b on this thread, without packing. The rows of c are contiguous; a and b may have any strides.
inline void small_product(const Tensor& a, const Tensor& b, const Tensor& c) {
  const Tensor rows = b.strides()[1] == 1 || b.size(1) == 1 ? b : b.clone();
  isa().product({c.size(0), c.size(1), a.size(1), a.data(), a.strides()[0], a.strides()[1], rows.data(),
                 rows.strides()[0], c.data(), c.strides()[0], false});
}

inline Tensor small_product(const Tensor& a, const Tensor& b) {
  Tensor c = Tensor::uninitialised({a.size(0), b.size(1)});
  small_product(a, b, c);
  return c;
}

}  // namespace snug
