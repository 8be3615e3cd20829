#include <algorithm>

#include <snug/tensor/error.hpp>
#include <snug/tensor/threads.hpp>
#include <snug/tensor/window.hpp>

namespace snug {
namespace {

kernels::Axis place(int in, int size, int stride, int dilation, Padding padding) {
  if (std::min({size, stride, dilation}) < 1 || std::max({size, stride, dilation}) > kernels::max_window) {
    fail("window: size, stride and dilation must be 1 to ", kernels::max_window, ", got ", size, ", ", stride,
         " and ", dilation);
  }
  const int reach = (size - 1) * dilation + 1;
  if (padding == Padding::valid) {
    if (reach > in) fail("window: ", reach, " pixels do not fit in ", in, " without padding");
    return {in, (in - reach) / stride + 1, size, stride, dilation, 0};
  }
  const int out = divide_up(in, stride);
  const int pad = std::max(0, (out - 1) * stride + reach - in) / 2;
  return {in, out, size, stride, dilation, padding == Padding::shifted ? pad - 1 : pad};
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const MapShape& shape) {
  return out << shape.height << 'x' << shape.width << 'x' << shape.channels;
}

kernels::Geometry Window::over(const MapShape& input) const {
  return {place(input.height, size.rows, stride.rows, dilation, padding),
          place(input.width, size.columns, stride.columns, dilation, padding)};
}

MapShape Window::output(const MapShape& input, int channels) const {
  const kernels::Geometry geometry = over(input);
  return {geometry.rows.out, geometry.columns.out, channels};
}

}  // namespace snug
