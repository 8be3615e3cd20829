#include <algorithm>

#include <snug/data/signal/augmentation.hpp>
#include <snug/nn/novelty/learning.hpp>
#include <snug/nn/signal/signal_novelty.hpp>

namespace snug {
namespace {

float drawn_between(float low, float high, Random& random) { return std::lerp(low, high, random.uniform()); }

Features as_bytes(const std::vector<float>& values) {
  Features bytes(values.size());
  std::ranges::transform(values, bytes.begin(), [](float value) {
    return static_cast<std::uint8_t>(std::clamp(value + 0.5F, 0.0F, 255.0F));
  });
  return bytes;
}

/// Up to six events, each a patch of time and frequency that may glide, on silence. So there are clicks,
/// hums, whistles and bursts.
std::vector<float> made_up_spectrum(const FrontEnd& front_end, float peak, Random& random) {
  constexpr float falloff = 25;  // at one width from a patch's centre
  const auto [frames, bands, channels] = front_end.window();
  std::vector<float> window(front_end.window().count());
  for (int event = random.below(7); event > 0; --event) {
    const float time = random.uniform(), pitch = random.uniform(), glide = drawn_between(-1, 1, random);
    const float duration = std::pow(0.02F, random.uniform()), breadth = std::pow(0.02F, random.uniform());
    const float level = peak - drawn_between(0, 50, random);
    for (int frame = 0, i = 0; frame < frames; ++frame) {
      const float later = static_cast<float>(frame) / static_cast<float>(frames) - time;
      for (int band = 0; band < bands; ++band) {
        const float higher = static_cast<float>(band) / static_cast<float>(bands) - pitch - glide * later;
        for (int c = 0; c < channels; ++c, ++i)
          window[i] = std::max(window[i], level - falloff * std::hypot(later / duration, higher / breadth));
      }
    }
  }
  return window;
}

/// Each sensor swings and jitters about a level of its own.
std::vector<float> made_up_readings(const FrontEnd& front_end, Random& random) {
  const int channels = front_end.channels();
  std::vector<float> window(front_end.window().count());
  for (int c = 0; c < channels; ++c) {
    const float level = 1.5F * random.normal(), swing = 3 * std::pow(0.01F, random.uniform()),
                jitter = std::pow(0.01F, random.uniform());
    const float frequency = std::pow(0.02F, random.uniform()), phase = drawn_between(0, 7, random);
    for (int frame = 0; frame < front_end.frames; ++frame)
      window[frame * channels + c] = compress_reading(
          level + swing * std::sin(frequency * static_cast<float>(frame) + phase) + jitter * random.normal());
  }
  return window;
}

}  // namespace

std::optional<NoveltyTest> learn_signal_novelty_test(const Model& model, const SignalStore& store) {
  const FrontEnd& front_end = model.graph[0].framing.front_end.value();
  const SignalAugmenter augmenter(front_end, store.tracks_for(front_end).noise, {.masks = false});
  const auto retaken = [&](const Features& window, Random random) {
    std::vector<float> altered(window.size());
    augmenter.draw(window, random, altered);
    return as_bytes(altered);
  };
  const auto outlier = [&](const Features& window, int /*number*/, Random random) {
    if (front_end.bands == 0) return as_bytes(made_up_readings(front_end, random));
    const float peak = std::ranges::max(window);
    std::vector<float> spectrum = made_up_spectrum(front_end, peak, random);
    if (front_end.is_sound()) augmenter.add_noise(spectrum, peak - drawn_between(0, 120, random), random);
    return as_bytes(spectrum);
  };
  std::optional<NoveltyTest> test = learn_novelty_test(
      model, Subset::whole(store.windows_for(model.graph, train_part)), {retaken, outlier});
  // The generated C measures contrast within one run, and a recurrent network's has a single row.
  if (test && !model.graph.states().empty()) test->min_contrast = 0;
  return test;
}

}  // namespace snug
