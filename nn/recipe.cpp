#include <algorithm>

#include <snug/nn/recipe.hpp>

namespace snug {

Recipe short_recipe(const MapShape& pictures, int batch) {
  if (batch == 0) batch = 64;
  return {.batch = batch,
          .optimiser = {.decay = 5e-4F, .clip = 5},
          .schedule = {.peak = 0.15 * std::min(batch, 256) / 64},
          .augmentation = {.shift = std::min(pictures.height, pictures.width) / 16,
                           .flip = pictures.channels >= 3},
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

}  // namespace snug
