#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <iosfwd>

namespace snug {

using Index = std::ptrdiff_t;

/// The sizes of a tensor's axes, outermost first. No axes is a scalar. Wherever an axis is asked for, a
/// negative one counts from the end, so -1 is the last, and one that the shape lacks throws.
class Shape {
 public:
  static constexpr int max_rank = 5;

  Shape() = default;
  Shape(std::initializer_list<int> sizes) {
    for (const int size : sizes) push_back(size);
  }

  int rank() const { return rank_; }
  int operator[](int axis) const {
    return sizes_[axis >= 0 && axis < rank_ ? axis : require_axis("size", axis)];
  }
  const int* begin() const { return sizes_.data(); }
  const int* end() const { return sizes_.data() + rank_; }

  Index count() const {
    Index product = 1;
    for (const int size : *this) product *= size;
    return product;
  }

  void push_back(int size);
  /// This shape with one axis resized.
  Shape with(int axis, int size) const;
  /// `axis` as a number from 0 to rank - 1. Throws in the name of `operation` if there is no such axis.
  int require_axis(const char* operation, int axis) const;

  bool operator==(const Shape&) const = default;

 private:
  std::array<int, max_rank> sizes_{};
  int rank_ = 0;
};

/// The shape that both broadcast to, by NumPy's rules.
Shape broadcast(const Shape& a, const Shape& b);

std::ostream& operator<<(std::ostream& out, const Shape& shape);

}  // namespace snug
