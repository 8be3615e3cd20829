// The trained networks that a run can start from.
#pragma once

#include <snug/nn/pretrained/pruner.hpp>
#include <snug/nn/reporting/observer.hpp>

namespace snug {

constexpr const char* from_scratch = "scratch";

struct PretrainedSource {
  std::string name;  // as `--from` takes it
  Model model;
  /// A user's own model, which keeps its input, and its architecture as far as that fits.
  bool is_own = false;
};

/// A hub network's name, a folder with a timm repository, a model file, or a run folder. Throws an InputError
/// for anything else, and a DownloadError.
PretrainedSource load_source(const std::string& from, const Observer& observer);

/// The hub networks that `fit` tries unless told otherwise.
const std::vector<std::string>& default_sources();

/// The source's channels, ranked on `pictures` at `height`.
Pruner pruner_for(const PretrainedSource& source, const Subset& pictures, int height);

}  // namespace snug
