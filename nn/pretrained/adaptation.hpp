#pragma once

#include <snug/nn/graph/model.hpp>

namespace snug {

/// A trained model as a start for pictures of `input`: in float32, without what only training needs, and with
/// a colour network's first layer summed up if they are grey. Throws an InputError if it cannot take them.
Model adapted_to(Model model, const InputShape& input);

}  // namespace snug
