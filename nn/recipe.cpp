#include <algorithm>

#include <snug/nn/recipe.hpp>

namespace snug {

Recipe short_recipe(const MapShape& shape, int pictures, int batch) {
  const bool few = pictures < 10'000;
  if (batch == 0) batch = few ? 32 : 128;
  const int side = std::min(shape.height, shape.width);
  Augmentation augmentation{.shift = side / 16, .extend = true};
  if (few && side >= 16) augmentation = {.shift = side / 8, .erase = 0.5F, .zoom = 0.25F, .extend = true};
  return {.batch = batch,
          .side_by_side = few ? 16 : 32,
          .optimiser = {.decay = few ? 1e-3F : 5e-4F, .clip = 5, .spares_vectors = true, .turn = 0.09F},
          .schedule = {.peak = 0.15 * std::min(batch, 128) / 64, .warm_up = 0.05, .easing = 0.4},
          .augmentation = augmentation,
          .augmentation_onset = few ? 0.0 : 40.0,
          .ends_unmoved = few,
          .label_smoothing = 0.1F};
}

Recipe darts_recipe() {
  return {.batch = 32,
          .epochs = 300,
          .optimiser = {.method = Method::momentum, .decay = 3e-4F, .clip = 5},
          .schedule = {.curve = Schedule::Curve::cosine, .peak = 0.025},
          .augmentation = {.shift = 4, .flip = true, .cutout = 16},
          .drop_path = 0.2F,
          .auxiliary_weight = 0.4F};
}

Recipe mobilenet_recipe() {
  return {.batch = 32,
          .epochs = 200,
          .optimiser = {.method = Method::nadam},
          .schedule = {.curve = Schedule::Curve::constant, .peak = 0.002},
          .augmentation = {.shift = 3, .flip = true, .erase = 0.5F},
          .keeps_best = true};
}

Recipe short_text_recipe() {
  return {.batch = 32,
          .epochs = 10,
          .optimiser = {.method = Method::adamw, .decay = 0.1F, .clip = 0.5F},
          .schedule = {.peak = 4e-3, .warm_up = 0.02},
          .dropout = {.words = 0.12F, .input = 0.55F, .hidden = 0.25F, .output = 0.5F},
          .dropout_onset = 12,
          .slowness = 1,
          .smallness = 2};
}

Recipe darts_text_recipe() {
  return {.batch = 64,
          .epochs = 3600,
          .optimiser = {.method = Method::momentum, .momentum = 0, .decay = 8e-7F, .clip = 0.25F},
          .schedule = {.curve = Schedule::Curve::constant, .peak = 20},
          .dropout = {.words = 0.1F,
                      .input = 0.8F,
                      .hidden = 0.25F,
                      .output = 0.75F},  // 0.2 and then 0.75 on the input
          .slowness = 1e-3F,
          .averaging_patience = 5};
}

}  // namespace snug
