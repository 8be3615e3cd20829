#include <algorithm>

#include <snug/nn/pretrained/fine_tuning.hpp>
#include <snug/nn/pretrained/sampling.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {

Recipe for_fine_tuning(Recipe recipe, FineTuning fine_tuning, double learning_rate) {
  recipe.optimiser = {.method = Method::adam, .beta2 = 0.99F, .max_gradient_norm = 5};
  recipe.schedule = {.peak = learning_rate, .warm_up = 0.05};
  recipe.augmentation.erase = 0;
  recipe.augmentation_onset.reset();
  recipe.ends_unmoved = false;
  recipe.rising_resolution = false;
  recipe.fine_tuning = std::make_shared<FineTuning>(std::move(fine_tuning));
  return recipe;
}

FakeQuantisation coarsest_roundings(const Model& model, const Subset& pictures) {
  // Rounding takes a layer out of the fused kernels, so only a few get it.
  constexpr int max_layers = 5, sampled_pictures = 32;
  constexpr float narrowing = 2.5F;  // of their ranges
  std::vector<int> layers;
  for (int index = 0; const Layer& layer : model.graph.layers()) {
    // The quantiser evens out the channels around a ReLU by itself.
    if (layer.kind == LayerKind::activation && layer.activation != Activation::relu &&
        layer.shape.pixels() > 1)
      layers.push_back(index);
    ++index;
  }
  std::multimap<double, std::pair<int, float>> by_spread;  // the median channel's deviation, over the range
  Subset some = pictures.at_size(model.graph[0].shape);
  Random(0).shuffle(some.indices);
  for (const auto& [layer, sample] : sample_outputs(model, layers, some.slice(0, sampled_pictures))) {
    const Tensor& values = sample.values;
    const float share = 1 / static_cast<float>(values.size(0)), range = std::ranges::max(sample.highest);
    const Tensor centred = values - sum_to(values, {values.size(1)}) * share,
                 variances = sum_to(centred * centred, {values.size(1)}) * share;
    if (range > 0)
      by_spread.emplace(std::sqrt(median({variances.values().begin(), variances.values().end()})) / range,
                        std::pair(layer, range / narrowing));
  }
  std::map<int, float> ranges;
  for (auto entry = by_spread.begin(); entry != by_spread.end() && ranges.size() < max_layers; ++entry)
    ranges.insert(entry->second);
  return {ranges};
}

}  // namespace snug
