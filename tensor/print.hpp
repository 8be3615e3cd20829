#pragma once

#include <iosfwd>

#include <snug/tensor/tensor.hpp>

namespace snug {

/// Prints nested brackets with aligned columns, as NumPy does, at the stream's precision. Of a tensor with
/// more than 1,000 elements it prints the first and last three along each axis, and then the shape.
std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

}  // namespace snug
