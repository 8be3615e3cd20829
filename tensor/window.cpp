#include <algorithm>

#include <snug/tensor/error.hpp>
#include <snug/tensor/threads.hpp>
#include <snug/tensor/window.hpp>

namespace snug {
namespace {

kernels::Axis place(int in, int size, int stride, int dilation, Padding padding, int border) {
  if (std::min({size, stride, dilation}) < 1 || std::max({size, stride, dilation}) > kernels::max_window) {
    fail("window: size, stride and dilation must be 1 to ", kernels::max_window, ", got ", size, ", ", stride,
         " and ", dilation);
  }
  const int reach = (size - 1) * dilation + 1;
  if (border != 0 && padding != Padding::symmetric) fail("window: only symmetric padding has a border");
  if (border < 0 || border >= reach)
    fail("window: the padding must be 0 to ", reach - 1, ", or some outputs would see nothing else; got ",
         border);
  kernels::Axis axis{.in = in, .size = size, .stride = stride, .dilation = dilation};
  switch (padding) {
    case Padding::valid:
      if (reach > in) fail("window: ", reach, " pixels do not fit in ", in, " without padding");
      [[fallthrough]];
    case Padding::symmetric:
      if (reach > in + 2 * border)
        fail("window: ", reach, " pixels do not fit in ", in, " with a padding of ", border);
      axis.out = (in + 2 * border - reach) / stride + 1;
      axis.pad = border;
      break;
    case Padding::same:
    case Padding::shifted:
      axis.out = divide_up(in, stride);
      axis.pad = std::max(0, span(axis, axis.out) - in) / 2 - (padding == Padding::shifted ? 1 : 0);
      break;
  }
  return axis;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const MapShape& shape) {
  return out << shape.height << 'x' << shape.width << 'x' << shape.channels;
}

kernels::Geometry Window::over(const MapShape& input) const {
  return {place(input.height, size.rows, stride.rows, dilation, padding, border.rows),
          place(input.width, size.columns, stride.columns, dilation, padding, border.columns)};
}

void Window::require_poolable() const {
  if (dilation != 1 || padding == Padding::shifted) fail("pool: the window cannot be dilated or shifted");
  if (border.rows > size.rows / 2 || border.columns > size.columns / 2)
    fail("pool: the padding can be at most half of the window's size");
}

MapShape Window::output(const MapShape& input, int channels) const {
  const kernels::Geometry geometry = over(input);
  return {geometry.rows.out, geometry.columns.out, channels};
}

}  // namespace snug
