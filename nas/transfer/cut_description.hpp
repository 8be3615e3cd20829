// A cut of a pretrained network from the one line that a search prints for it.
#pragma once

#include <string_view>

#include <snug/nn/named_models.hpp>
#include <snug/nn/reporting/observer.hpp>

namespace snug {

/// Whether `text` has the form "SOURCE at N px up to LAYER, widths ...".
bool describes_cut(std::string_view text);

/// The reverse of `CutSpace::describe`. It loads the source, which alone knows the layers, and so may
/// download it. The network takes square pictures.
Blueprint cut_blueprint(std::string_view text, const NetworkSize& size, const Observer& observer);

}  // namespace snug
