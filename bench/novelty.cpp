// snug_novelty MODEL OWN_PHOTOS OTHER_PHOTOS...
// How well a model tells its own test photos from those of other sets and from blank frames. A model without
// a novelty test learns one first, from the training photos.
#include <algorithm>
#include <cstdio>

#include <snug/data/photos.hpp>
#include <snug/nn/novelty/features.hpp>
#include <snug/nn/novelty/learning.hpp>
#include <snug/nn/quantise.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/nn/runtime/novelty.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/stopwatch.hpp>

namespace snug {
namespace {

/// White, black, grey and random colours, each with noise of 0, 4 and 12 pixel values.
ImageSet blank_frames(const MapShape& shape) {
  constexpr int colours = 40;
  constexpr std::array<float, 3> greys{255, 0, 128};
  ImageSet frames{shape};
  Random random(0);
  for (int colour = 0; colour < colours; ++colour) {
    std::vector<float> levels(shape.channels);
    for (float& level : levels) level = colour < std::ssize(greys) ? greys[colour] : 255 * random.uniform();
    for (const float noise : {0.0F, 4.0F, 12.0F}) {
      for (Index i = 0; i < shape.count(); ++i)
        frames.pixels.push_back(static_cast<std::uint8_t>(
            std::clamp(levels[i % shape.channels] + noise * random.normal(), 0.0F, 255.0F)));
      frames.labels.push_back(0);
    }
  }
  return frames;
}

ImageSet dimmed(ImageSet photos, float gain) {
  for (std::uint8_t& pixel : photos.pixels)
    pixel = static_cast<std::uint8_t>(gain * static_cast<float>(pixel));
  return photos;
}

/// Ascending, and infinite for a picture under the contrast floor.
std::vector<float> sorted_novelties(const Model& model, const NoveltyTest& test, const ImageSet& photos) {
  const Subset all = Subset::whole(photos);
  const Tensor features = features_of(model, all);
  std::vector<float> scores(all.size());
  for (int i = 0; i < all.size(); ++i) {
    const bool blank = contrast(pixels_of(all, i), photos.shape.channels) < test.min_contrast;
    scores[i] = blank ? INFINITY : novelty(test, features.narrow(0, i, 1).values());
  }
  std::ranges::sort(scores);
  return scores;
}

using NamedSets = std::vector<std::pair<std::string, ImageSet>>;

/// The first of `sets` is the model's own.
void report(const Model& model, const NamedSets& sets) {
  const NoveltyTest test = model.novelty_test.value_or(NoveltyTest{});
  if (test.rows() == 0) fail("the model's features are not finite");
  std::printf("%s, %d rows of %d: known at the model's limit, and at the one that keeps 95%% of its own\n",
              model.graph.is_int8() ? "int8" : "float32", test.rows(), test.features());
  std::optional<float> matched_limit;
  for (const auto& [name, photos] : sets) {
    const std::vector<float> scores = sorted_novelties(model, test, photos);
    if (!matched_limit) matched_limit = scores[scores.size() * 95 / 100];
    const auto known = [&](float limit) {
      return 100.0 * static_cast<double>(std::ranges::upper_bound(scores, limit) - scores.begin()) /
             static_cast<double>(scores.size());
    };
    std::printf("%6.1f%% %6.1f%%  %s\n", known(test.max_novelty), known(*matched_limit), name.c_str());
  }
}

void run(const std::vector<std::string>& arguments) {
  Model model = load_model(arguments.at(1));
  const InputShape input = model.graph.task().input;
  const auto read = [&](const std::string& folder) {
    return load_unseen_photos(find_photos(folder), input, {}, {});
  };
  const Photos own = read(arguments.at(2));
  NamedSets sets{
      {"own", own.test}, {"own, at a gain of 0.7", dimmed(own.test, 0.7F)}, {"blank", blank_frames(input)}};
  for (const std::string& folder : std::span(arguments).subspan(3))
    sets.emplace_back(folder, read(folder).test);
  if (!model.novelty_test) {
    const Stopwatch clock;
    model.novelty_test = learn_novelty_test(model, Subset::whole(own.train));
    std::printf("Learnt a test in %.2f s\n", clock.seconds());
  }
  report(model, sets);
  if (model.graph.is_int8()) return;
  model = quantise(model, Subset::whole(own.train));
  model.novelty_test = learn_novelty_test(model, Subset::whole(own.train));
  report(model, sets);
}

}  // namespace
}  // namespace snug

int main(int argc, char** argv) try { snug::run({argv, argv + argc}); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
