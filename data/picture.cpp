#include <algorithm>
#include <cmath>

#include <snug/data/picture.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// Calls `body(input, share)` for the inputs under output `index`, which spans `scale` of them from `start`
/// on.
template <class Body>
void for_each_covered(double start, double scale, int index, int inputs, const Body& body) {
  const double from = start + index * scale, to = from + scale;
  for (int input = std::max(0, static_cast<int>(from)); input < to && input < inputs; ++input) {
    body(input,
         static_cast<float>((std::min<double>(to, input + 1) - std::max<double>(from, input)) / scale));
  }
}

}  // namespace

Picture fit_picture(const Picture& picture, const MapShape& shape) {
  const MapShape& in = picture.shape;
  if (in == shape) return picture;
  if (shape.channels != 1 && shape.channels != 3)
    fail<InputError>("a picture file cannot give ", shape.channels, " channels");
  const double scale = std::min(1.0 * in.height / shape.height, 1.0 * in.width / shape.width);
  const double top = (in.height - scale * shape.height) / 2, left = (in.width - scale * shape.width) / 2;

  Picture fitted{shape};
  std::vector<float> line(static_cast<std::size_t>(in.width) * in.channels);
  for (int y = 0; y < shape.height; ++y) {
    std::ranges::fill(line, 0.0F);
    for_each_covered(top, scale, y, in.height, [&](int row, float share) {
      const std::uint8_t* from = &picture.pixels[row * line.size()];
      for (float& value : line) value += share * static_cast<float>(*from++);
    });
    for (int x = 0; x < shape.width; ++x) {
      float colour[3] = {};
      for_each_covered(left, scale, x, in.width, [&](int column, float share) {
        for (int c = 0; c < 3; ++c) colour[c] += share * line[column * in.channels + c % in.channels];
      });
      if (shape.channels == 1) colour[0] = 0.299F * colour[0] + 0.587F * colour[1] + 0.114F * colour[2];
      for (int c = 0; c < shape.channels; ++c)
        fitted.pixels.push_back(static_cast<std::uint8_t>(std::min(std::lround(colour[c]), 255L)));
    }
  }
  return fitted;
}

}  // namespace snug
