#include <snug/nn/pretrained/fine_tuning.hpp>

namespace snug {

Recipe for_fine_tuning(Recipe recipe, FineTuning fine_tuning, double learning_rate) {
  recipe.optimiser = {.method = Method::adamw, .beta2 = 0.99F, .weight_decay = 0.05F, .max_gradient_norm = 5};
  recipe.schedule = {.peak = learning_rate, .warm_up = 0.05};
  recipe.augmentation.erase = 0;
  recipe.augmentation_onset.reset();
  recipe.ends_unmoved = false;
  recipe.fine_tuning = std::make_shared<FineTuning>(std::move(fine_tuning));
  return recipe;
}

}  // namespace snug
