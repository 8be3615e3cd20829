#include <algorithm>
#include <numeric>

#include <snug/nn/novelty/outliers.hpp>
#include <snug/tensor/shape.hpp>

namespace snug {
namespace {

constexpr float full_turn = 2 * std::numbers::pi_v<float>;

float between(Random& random, float low, float high) { return low + (high - low) * random.uniform(); }
std::uint8_t to_pixel(float value) { return static_cast<std::uint8_t>(std::clamp(value, 0.0F, 255.0F)); }

/// The centre of pixel `index` of `count`, on a scale from -1 to 1.
float coordinate(int index, int count) {
  return static_cast<float>(2 * index + 1) / static_cast<float>(count) - 1;
}

/// The pixel at a coordinate, with the picture mirrored beyond its edges.
int pixel_at(float coordinate, int count) {
  const int index = static_cast<int>(std::abs(coordinate + 1) * static_cast<float>(count) / 2) % (2 * count);
  return index < count ? index : 2 * count - 1 - index;
}

/// A grey `level`, with a random `tint` in each channel.
std::vector<float> random_colour(float level, float tint, int channels, Random& random) {
  std::vector<float> colour(channels);
  for (float& value : colour) value = level + tint * random.normal();
  return colour;
}

/// A smooth random function of the picture's pixels, with a standard deviation near one: a sum of waves.
std::vector<float> smooth_field(const MapShape& shape, Random& random) {
  constexpr int waves = 4;
  constexpr float max_frequency = 5;  // in radians for half the picture
  std::vector<float> field(shape.pixels()), across(shape.width);
  for (int wave = 0; wave < waves; ++wave) {
    const auto random_wave = [&] {
      const float frequency = between(random, 0, max_frequency), phase = between(random, 0, full_turn);
      return [=](int index, int count) { return std::sin(frequency * coordinate(index, count) + phase); };
    };
    const auto horizontal = random_wave(), vertical = random_wave();
    for (int x = 0; x < shape.width; ++x) across[x] = horizontal(x, shape.width);
    for (int y = 0; y < shape.height; ++y) {
      const float down = vertical(y, shape.height);
      for (int x = 0; x < shape.width; ++x) field[y * shape.width + x] += down * across[x];
    }
  }
  return field;
}

/// Paints a leaf of about this `radius`, with a random place, form, colour, shading and perhaps stripes.
void paint_leaf(Picture& picture, float radius, float scatter, float saturation, Random& random) {
  constexpr float shading = 15, share_striped = 0.3F, stripe_depth = 25, max_stripe_frequency = 30;
  const auto [height, width, channels] = picture.shape;
  const std::vector<float> colour = random_colour(between(random, 20, 240), saturation, channels, random);
  const float centre_x = scatter * random.normal(), centre_y = scatter * random.normal(),
              angle = between(random, 0, full_turn), cosine = std::cos(angle), sine = std::sin(angle),
              stretch = std::exp(0.6F * random.normal()), slope_u = shading * random.normal(),
              slope_v = shading * random.normal(), frequency = between(random, 3, max_stripe_frequency),
              stripes = random.chance(share_striped) ? stripe_depth * random.normal() : 0;
  const bool is_ellipse = random.chance(0.5F);
  const float reach = radius * std::hypot(stretch, 1 / stretch), per_u = 1 / (radius * stretch),
              per_v = stretch / radius;
  for (int y = 0; y < height; ++y) {
    const float down = coordinate(y, height) - centre_y;
    for (int x = 0; x < width && std::abs(down) < reach; ++x) {
      // In the leaf's own coordinates, which end at 1.
      const float across = coordinate(x, width) - centre_x, u = (across * cosine + down * sine) * per_u,
                  v = (down * cosine - across * sine) * per_v;
      if ((is_ellipse ? u * u + v * v : std::max(u * u, v * v)) >= 1) continue;
      const float shade = slope_u * u + slope_v * v + (stripes == 0 ? 0 : stripes * std::sin(frequency * u));
      for (int c = 0; c < channels; ++c)
        picture.pixels[(y * width + x) * channels + c] = to_pixel(colour[c] + shade);
    }
  }
}

/// A plain colour under uneven light.
Picture background(const MapShape& shape, const std::vector<float>& colour, Random& random) {
  constexpr float shading = 15;
  const float slope_x = shading * random.normal(), slope_y = shading * random.normal();
  Picture picture{shape, std::vector<std::uint8_t>(shape.count())};
  std::uint8_t* to = picture.pixels.data();
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      const float shade = slope_x * coordinate(x, shape.width) + slope_y * coordinate(y, shape.height);
      for (const float value : colour) *to++ = to_pixel(value + shade);
    }
  }
  return picture;
}

/// The mean of each pixel and its neighbours to the right and below, since a lens leaves no edge sharp.
void soften(Picture& picture) {
  std::vector<std::uint8_t>& pixels = picture.pixels;
  const std::size_t right = picture.shape.channels, below = right * picture.shape.width;
  for (std::size_t i = 0; i + below + right < pixels.size(); ++i)
    pixels[i] = static_cast<std::uint8_t>(
        (pixels[i] + pixels[i + right] + pixels[i + below] + pixels[i + below + right]) / 4);
}

}  // namespace

std::vector<std::uint8_t> dead_leaves(const MapShape& shape, Random random) {
  constexpr float max_leaves = 90, max_saturation = 50;
  const float saturation = between(random, 0, max_saturation);
  Picture picture =
      background(shape, random_colour(between(random, 20, 240), saturation, shape.channels, random), random);
  // Few leaves are as likely as many. Later ones are smaller, and further from the centre.
  const auto leaves = static_cast<int>(std::pow(max_leaves, random.uniform()));
  for (int leaf = 1; leaf <= leaves; ++leaf) {
    const auto rank = static_cast<float>(leaf);
    paint_leaf(picture, between(random, 0.35F, 0.9F) / std::pow(rank, 0.4F),
               std::min(0.2F + 0.04F * rank, 0.65F), saturation, random);
  }
  soften(picture);
  return picture.pixels;
}

std::vector<std::uint8_t> warped_patch(const Picture& photo, Random random) {
  constexpr float warp = 0.45F, raggedness = 0.35F, squared_radius = 0.5F;
  const auto [height, width, channels] = photo.shape;
  Picture picture =
      background(photo.shape, random_colour(between(random, 100, 230), 10, channels, random), random);
  const std::vector<float> colour = random_colour(between(random, 70, 200), 15, channels, random),
                           shifts_x = smooth_field(photo.shape, random),
                           shifts_y = smooth_field(photo.shape, random),
                           outline = smooth_field(photo.shape, random);
  // The patch is the photo or its negative, with other and weaker colours.
  const float sign = random.chance(0.5F) ? 1 : -1, gain = sign * between(random, 0.4F, 1.1F),
              saturation = between(random, -1, 1);
  const float mean = std::accumulate(photo.pixels.begin(), photo.pixels.end(), 0.0F) /
                     static_cast<float>(photo.pixels.size());
  for (int y = 0, i = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x, ++i) {
      const float down = coordinate(y, height), across = coordinate(x, width);
      if (down * down + across * across > squared_radius + raggedness * outline[i]) continue;
      const int source =
          pixel_at(down + warp * shifts_y[i], height) * width + pixel_at(across + warp * shifts_x[i], width);
      const std::uint8_t* from = &photo.pixels[Index{source} * channels];
      const float grey = std::accumulate(from, from + channels, 0.0F) / static_cast<float>(channels);
      for (int c = 0; c < channels; ++c) {
        const float chroma = static_cast<float>(from[(c + 1) % channels]) - grey;
        picture.pixels[i * channels + c] = to_pixel(colour[c] + gain * (grey - mean + saturation * chroma));
      }
    }
  }
  soften(picture);
  return picture.pixels;
}

}  // namespace snug
