#include <algorithm>
#include <array>

#include <snug/data/signal/plot.hpp>

namespace snug {
namespace {

using Colour = std::array<std::uint8_t, 3>;
constexpr MapShape plot_shape{96, 128, 3};

void set_pixel(Picture& picture, int y, int x, const Colour& colour) {
  std::ranges::copy(colour, picture.pixels.begin() + (y * plot_shape.width + x) * 3);
}

/// From black through purple and orange to white, over the 60 decibels below the peak.
Colour heat(int byte, int peak) {
  const float level = 1 - static_cast<float>(peak - byte) / (60 * FrontEnd::steps_per_decibel);
  const auto ramp = [&](float from, float to) {
    return 255 * std::clamp((level - from) / (to - from), 0.0F, 1.0F);
  };
  return {static_cast<std::uint8_t>(ramp(0.1F, 0.7F)), static_cast<std::uint8_t>(ramp(0.5F, 1)),
          static_cast<std::uint8_t>(std::max(std::min(ramp(0, 0.6F), ramp(0.8F, 0.1F)), ramp(0.85F, 1)))};
}

}  // namespace

Picture plot_window(const FrontEnd& front_end, const std::uint8_t* window) {
  constexpr std::array<Colour, 6> line_colours{
      {{213, 94, 0}, {0, 158, 115}, {0, 114, 178}, {230, 159, 0}, {204, 121, 167}, {90, 90, 90}}};
  const auto [frames, bands, channels] = front_end.window();
  const int peak = std::max<int>(*std::max_element(window, window + front_end.window().count()), 1);
  Picture picture{plot_shape, std::vector<std::uint8_t>(plot_shape.count(), 255)};
  for (int x = 0; x < plot_shape.width; ++x) {
    const auto frame_at = [&](int column) {
      return window + column * front_end.frames / plot_shape.width * front_end.frame_bytes();
    };
    for (int y = 0; front_end.bands > 0 && y < plot_shape.height; ++y) {
      const int row = (plot_shape.height - 1 - y) * bands * channels / plot_shape.height;
      set_pixel(picture, y, x, heat(frame_at(x)[row % bands * channels + row / bands], peak));
    }
    for (int c = 0; front_end.bands == 0 && c < channels; ++c) {
      const auto row_at = [&](int column) { return (255 - frame_at(column)[c]) * plot_shape.height / 256; };
      const int before = row_at(std::max(x - 1, 0)), now = row_at(x);
      for (int y = std::min(before, now); y <= std::max(before, now); ++y)
        set_pixel(picture, y, x, line_colours[c % line_colours.size()]);
    }
  }
  return picture;
}

}  // namespace snug
