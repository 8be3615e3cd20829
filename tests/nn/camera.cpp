// A camera's effects, and how far they may go.
#include <snug/nn/train/camera_test.hpp>

#include "scenes.hpp"
#include "support.hpp"

namespace snug::test {
namespace {

std::vector<float> photographed(const Picture& picture, const Viewpoint& view, const CameraEffects& effects) {
  std::vector<float> values(picture.pixels.size());
  photograph(picture.pixels.data(), picture.shape, view, effects, Random(0), values.data());
  return values;
}

/// Two classes of colour scenes, of which the second has these gains.
CameraEffects effects_for(std::array<float, 3> gains) {
  ImageSet set{.shape = {24, 24, 3}, .classes = {"plain", "changed"}};
  for (int seed = 0; seed < 40; ++seed) {
    set.labels.push_back(seed % 2);
    for (const std::uint8_t grey : scene(seed, {}, 24, 24).pixels) {
      for (const float gain : gains)
        set.pixels.push_back(
            static_cast<std::uint8_t>(static_cast<float>(grey) * (seed % 2 == 0 ? 1 : gain)));
    }
  }
  return effects_that_keep_labels(Subset::whole(set));
}

}  // namespace

TEST_CASE("a picture is resampled between its pixels, and lit channel by channel") {
  const Picture grey{{2, 3, 1}, {0, 10, 20, 30, 40, 50}}, colour{{1, 2, 3}, {10, 20, 30, 200, 100, 0}};
  CHECK(photographed(grey, {}, {}) == std::vector<float>{0, 10, 20, 30, 40, 50});
  CHECK(photographed(grey, {.across = 0.5F}, {}) == std::vector<float>{5, 15, 20, 35, 45, 50});
  CHECK(photographed(colour, {.mirrored = true}, {}) == std::vector<float>{200, 100, 0, 10, 20, 30});
  const auto near = [](const std::vector<float>& actual, const std::vector<float>& expected) {
    return std::ranges::equal(actual, expected, [](float a, float b) { return std::abs(a - b) < 1e-3; });
  };
  CHECK(near(photographed(grey, {}, {.turn = std::numbers::pi_v<float>}), {50, 40, 30, 20, 10, 0}));
  CHECK(near(photographed(colour, {}, {.exposure = std::log(2.0F), .blue = std::log(0.5F)}),
             {20, 40, 30, 255, 200, 0}));
  CHECK(near(photographed(grey, {}, {.contrast = std::log(0.2F)}), {20, 22, 24, 26, 28, 30}));
  CHECK(near(photographed({{1, 3, 1}, {0, 100, 0}}, {}, {.blur = 0.25F}), {0, 50, 0}));
}

TEST_CASE("an effect is weakened only where it would blur two classes") {
  const CameraEffects usual = CameraEffects::usual(), alike = effects_for({1, 1, 1}),
                      darker = effects_for({0.7F, 0.7F, 0.7F}), less_red = effects_for({0.9F, 1, 1});
  CHECK((alike.exposure == usual.exposure && alike.red == usual.red && alike.turn == usual.turn));
  CHECK((darker.exposure < -std::log(0.7F) / 2 && darker.turn == usual.turn));
  // Each class may move half of the way to the other, and clipped highlights move a little less.
  CHECK(std::abs(less_red.red / std::log(0.9F) + 0.5F) < 0.05F);
  CHECK((less_red.blue == usual.blue && less_red.exposure > usual.exposure / 2));
}

}  // namespace snug::test
