#include <algorithm>

#include <snug/apps/pictures.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/error.hpp>

namespace snug {

Task task_of(const ImageSet& pictures, const std::string& path) {
  if (std::ranges::min(pictures.labels) == std::ranges::max(pictures.labels)) {
    fail<InputError>(path, ": every training picture has the same label; at least two classes are needed");
  }
  return {pictures.shape, static_cast<int>(pictures.classes.size())};
}

Task task_at(const std::string& path) {
  return path.empty() ? Task{} : task_of(load_images(path, Split::train), path);
}

float test_accuracy(const Model& model, const ImageSet& test, const std::string& path, int batch) {
  Progress progress("testing", "pictures");
  try {
    return evaluate(model, Subset::whole(test), batch,
                    [&](int done) { progress.update(1.0 * done / test.size(), done); });
  } catch (const InputError& error) {
    fail<InputError>(path, ": ", error.what());
  }
}

}  // namespace snug
