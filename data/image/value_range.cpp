#include <algorithm>
#include <array>

#include <snug/data/image/value_range.hpp>

namespace snug {
namespace {

constexpr int full_scale = ValueRange{}.high;

/// Calls `visit(value, y, x, channel)` for each colour value that is not wholly transparent.
template <class Visit>
void for_each_visible_value(const StoredPicture& picture, const Visit& visit) {
  const auto [height, width, channels] = picture.shape;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const Index pixel = (Index{y} * width + x) * channels;
      if (picture.has_alpha() && picture.value_16_bit(pixel + channels - 1) == 0) continue;
      for (int c = 0; c < picture.colours(); ++c) visit(picture.value_16_bit(pixel + c), y, x, c);
    }
  }
}

/// The median of the 3x3 pixels around (y, x). At an edge, that window moves inside the picture.
int local_median(const StoredPicture& picture, int y, int x, int channel) {
  const auto [height, width, channels] = picture.shape;
  const int top = std::max(0, std::min(y - 1, height - 3)), left = std::max(0, std::min(x - 1, width - 3));
  std::array<int, 9> window{};
  auto end = window.begin();
  for (int row = top; row < std::min(top + 3, height); ++row) {
    for (int column = left; column < std::min(left + 3, width); ++column)
      *end++ = picture.value_16_bit((Index{row} * width + column) * channels + channel);
  }
  const auto middle = window.begin() + (end - window.begin()) / 2;
  std::nth_element(window.begin(), middle, end);
  return *middle;
}

/// The extremes, where a value counts only as far as the median around it goes. That leaves out single
/// pixels, small clusters, and a dead row or column.
ValueRange median_filtered_range(const StoredPicture& picture) {
  int low = picture.maximum, high = 0;
  for_each_visible_value(picture, [&](int value, int y, int x, int channel) {
    if (value >= low && value <= high) return;
    const int median = local_median(picture, y, x, channel);
    low = std::min(low, std::max(value, median));
    high = std::max(high, std::min(value, median));
  });
  return {std::min(low, high), std::max(low, high)};  // they cross in a picture of fine stripes
}

}  // namespace

ValueRange signal_range(const StoredPicture& picture) {
  // The median also blunts true peaks. So values count again if they lie within the range's own width of it.
  const ValueRange core = median_filtered_range(picture);
  const int margin = core.high - core.low;
  ValueRange range = core;
  for_each_visible_value(picture, [&](int value, int /*y*/, int /*x*/, int /*channel*/) {
    if (value >= core.low - margin && value <= core.high + margin)
      range = {std::min(range.low, value), std::max(range.high, value)};
  });
  // On a plain ground, this keeps thin lines visible, both darker and lighter ones.
  if (margin == 0) range = {std::max(range.low - 1, 0), std::min(range.high + 1, picture.maximum)};
  const auto to_full_scale = [&](long long value) {
    return static_cast<int>((value * full_scale + picture.maximum / 2) / picture.maximum);
  };
  return {to_full_scale(range.low), to_full_scale(range.high)};
}

void reduce_to_8_bits(StoredPicture& picture, ValueRange range) {
  // 255 * (value * full_scale / maximum - low) / (high - low), rounded. Integers make it the same everywhere.
  const auto scaled = [maximum = std::int64_t{picture.maximum}](std::int64_t value, ValueRange from) {
    const std::int64_t span = std::max(from.high - from.low, 1) * maximum;
    const std::int64_t above_low = std::clamp<std::int64_t>(value * full_scale - from.low * maximum, 0, span);
    return static_cast<std::uint8_t>((255 * above_low + span / 2) / span);
  };
  const Index count = picture.shape.count();
  for (Index pixel = 0; pixel < count; pixel += picture.shape.channels) {
    for (int c = 0; c < picture.shape.channels; ++c)
      picture.bytes[pixel + c] =
          scaled(picture.value_16_bit(pixel + c), c < picture.colours() ? range : ValueRange{});
  }
  picture.bytes.resize(count);
  picture.maximum = 255;
}

}  // namespace snug
