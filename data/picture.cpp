#include <algorithm>
#include <cmath>
#include <span>

#include <snug/data/picture.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// The inputs along one axis that each output covers, and their shares of it.
class AreaWeights {
 public:
  /// Each output spans `scale` inputs, and the two axes share their centre. Outside the input there is black.
  AreaWeights(int inputs, int outputs, double scale) {
    const double start = (inputs - scale * outputs) / 2;
    for (int output = 0; output < outputs; ++output) {
      const double from = start + output * scale, to = from + scale;
      for (int input = std::max(0, static_cast<int>(from)); input < to && input < inputs; ++input) {
        const double covered = std::min<double>(to, input + 1) - std::max<double>(from, input);
        taps_.push_back({input, static_cast<float>(covered / scale)});
      }
      ends_.push_back(taps_.size());
    }
  }

  struct Tap {
    int input;
    float share;
  };
  std::span<const Tap> of(int output) const {
    return std::span(taps_).subspan(ends_[output], ends_[output + 1] - ends_[output]);
  }

 private:
  std::vector<Tap> taps_;
  std::vector<std::size_t> ends_{0};
};

}  // namespace

Picture fit_picture(const Picture& picture, const InputShape& shape) {
  const MapShape& in = picture.shape;
  if (in == shape) return picture;
  if (shape.channels != 1 && shape.channels != 3)
    fail<InputError>("a picture file cannot give ", shape.channels, " channels");
  // Input pixels for each output pixel.
  double down = 1.0 * in.height / shape.height, across = 1.0 * in.width / shape.width;
  if (shape.framing.frame == Frame::crop) down = across = std::min(down, across);
  if (shape.framing.frame == Frame::pad) down = across = std::max(down, across);
  const AreaWeights rows(in.height, shape.height, down), columns(in.width, shape.width, across);

  Picture fitted{shape, std::vector<std::uint8_t>(shape.count())};
  std::uint8_t* to = fitted.pixels.data();
  const int colour_step = in.channels >= 3 ? 1 : 0;  // grey stands for all three colours
  std::vector<float> line(static_cast<std::size_t>(in.width) * in.channels);
  for (int y = 0; y < shape.height; ++y) {
    std::ranges::fill(line, 0.0F);
    for (const auto [row, share] : rows.of(y)) {
      const std::uint8_t* from = &picture.pixels[row * line.size()];
      for (float& value : line) value += share * static_cast<float>(*from++);
    }
    for (int x = 0; x < shape.width; ++x) {
      float colour[3] = {};
      for (const auto [column, share] : columns.of(x)) {
        for (int c = 0; c < 3; ++c) colour[c] += share * line[column * in.channels + c * colour_step];
      }
      if (shape.channels == 1) colour[0] = 0.299F * colour[0] + 0.587F * colour[1] + 0.114F * colour[2];
      // Rounds to nearest. In double, the sum itself is not rounded.
      for (int c = 0; c < shape.channels; ++c)
        *to++ = static_cast<std::uint8_t>(std::min(colour[c] + 0.5, 255.0));
    }
  }
  return fitted;
}

}  // namespace snug
