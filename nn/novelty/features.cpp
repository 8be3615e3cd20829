#include <algorithm>
#include <map>

#include <snug/nn/graph/simplify.hpp>
#include <snug/nn/novelty/features.hpp>
#include <snug/nn/runtime/classifier.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {

Tensor features_of(const Model& model, int count, const PictureSource& picture) {
  const Graph simplified = simplify(model.graph);
  Tensor all = Tensor::uninitialised({count, simplified[feature_layer(simplified)].shape.channels});
  const int workers = std::min(threads(), count);
  parallel_for(workers, [&](int worker) {
    Classifier classify(model);
    for (int i = worker; i < count; i += workers) {
      classify(picture(i));
      std::ranges::copy(classify.features(), &all.at({i, 0}));
    }
  });
  return all;
}

Tensor features_of(const Model& model, const Subset& pictures) {
  return features_of(model, pictures.size(), [&](int i) { return pixels_of(pictures, i); });
}

std::vector<std::uint8_t> pixels_of(const Subset& pictures, int position) {
  const int index = pictures.indices[position];
  return {pictures.images->image(index), pictures.images->image(index + 1)};
}

Subset stratified_sample(Subset pictures, int count) {
  std::ranges::sort(pictures.indices);
  pictures.indices.erase(std::unique(pictures.indices.begin(), pictures.indices.end()),
                         pictures.indices.end());
  Random(0).shuffle(pictures.indices);
  std::map<int, int> taken;
  std::vector<int> rank_in_class(pictures.images->size());
  for (const int index : pictures.indices) rank_in_class[index] = taken[pictures.images->labels[index]]++;
  std::ranges::stable_sort(pictures.indices, {}, [&](int index) { return rank_in_class[index]; });
  return pictures.slice(0, count);
}

std::vector<int> assign_folds(const Subset& pictures, int folds) {
  std::map<int, int> fold_of_group;
  for (const int index : pictures.indices)
    fold_of_group.emplace(pictures.images->group_of(index), static_cast<int>(fold_of_group.size()) % folds);
  std::vector<int> fold_of(pictures.size());
  for (int i = 0; i < pictures.size(); ++i)
    fold_of[i] = std::ssize(fold_of_group) < folds
                     ? i % folds
                     : fold_of_group[pictures.images->group_of(pictures.indices[i])];
  return fold_of;
}

}  // namespace snug
