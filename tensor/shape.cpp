#include <algorithm>

#include <snug/tensor/error.hpp>
#include <snug/tensor/shape.hpp>

namespace snug {

void Shape::push_back(int size) {
  if (rank_ == max_rank) fail("shape: at most ", max_rank, " axes, got more after ", *this);
  if (size < 0) fail("shape: sizes cannot be negative, got ", size);
  if (Index elements = 0; __builtin_mul_overflow(count(), size, &elements))
    fail("shape: ", *this, " times ", size, " is more elements than this machine can address");
  sizes_[rank_++] = size;
}

Shape Shape::with(int axis, int size) const {
  axis = require_axis("resize", axis);
  Shape resized;
  for (int i = 0; i < rank_; ++i) resized.push_back(i == axis ? size : sizes_[i]);
  return resized;
}

int Shape::require_axis(const char* operation, int axis) const {
  if (axis < -rank_ || axis >= rank_) fail(operation, ": no axis ", axis, " in shape ", *this);
  return axis < 0 ? axis + rank_ : axis;
}

Shape broadcast(const Shape& a, const Shape& b) {
  Shape common;
  for (int from_end = std::max(a.rank(), b.rank()); from_end > 0; --from_end) {
    const int left = from_end <= a.rank() ? a[a.rank() - from_end] : 1;
    const int right = from_end <= b.rank() ? b[b.rank() - from_end] : 1;
    if (left != right && left != 1 && right != 1) fail("broadcast: shapes ", a, " and ", b, " do not match");
    common.push_back(left == 1 ? right : left);
  }
  return common;
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  out << '[';
  for (int axis = 0; axis < shape.rank(); ++axis) out << (axis > 0 ? ", " : "") << shape[axis];
  return out << ']';
}

}  // namespace snug
