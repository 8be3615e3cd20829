#include <algorithm>
#include <ostream>
#include <sstream>
#include <string>

#include <snug/tensor/print.hpp>

namespace snug {
namespace {

// The defaults of NumPy and PyTorch.
constexpr Index max_printed_whole = 1000;
constexpr int edge_items = 3;

class Printer {
 public:
  Printer(const Tensor& tensor, const std::ostream& format) : tensor_(tensor), format_(format) {}

  /// Two passes: the first finds the widest number, to which the second pads them all.
  std::string text() {
    block(tensor_.data(), 0);
    return block(tensor_.data(), 0);
  }

 private:
  std::string number(float value) {
    std::ostringstream out;
    out.flags(format_.flags());
    out.precision(format_.precision());
    out << value;
    width_ = std::max(width_, out.str().size());
    return std::string(width_ - out.str().size(), ' ') + out.str();
  }

  /// The elements from `first` on, along `axis` and the axes after it.
  std::string block(const float* first, int axis) {
    const int inner_axes = tensor_.shape().rank() - 1 - axis;
    if (inner_axes < 0) return number(*first);
    const std::string separator =
        inner_axes == 0 ? ", " : "," + std::string(inner_axes, '\n') + std::string(axis + 1, ' ');
    const int length = tensor_.size(axis);
    const bool abridged = tensor_.count() > max_printed_whole && length > 2 * edge_items;
    std::string result = "[";
    for (int i = 0; i < length; ++i) {
      if (i > 0) result += separator;
      if (abridged && i == edge_items) {
        result.append("...").append(separator);
        i = length - edge_items;
      }
      result += block(first + i * tensor_.strides()[axis], axis + 1);
    }
    return result + "]";
  }

  const Tensor& tensor_;
  const std::ostream& format_;
  std::size_t width_ = 0;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Tensor& tensor) {
  if (!tensor) return out << "(no tensor)";
  out << (tensor.count() == 0 ? "[]" : Printer(tensor, out).text());
  if (tensor.count() == 0 || tensor.count() > max_printed_whole) out << " of shape " << tensor.shape();
  return out;
}

}  // namespace snug
