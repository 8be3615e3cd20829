#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <snug/nn/evaluation.hpp>
#include <snug/nn/pretrained/cholesky.hpp>
#include <snug/nn/pretrained/ridge.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/isa.hpp>
#include <snug/tensor/matmul.hpp>

namespace snug {
namespace {

/// For each feature, since with unit variances that is what the squared length of an example grows with.
constexpr std::array penalties{0.1F, 0.5F, 2.5F};
/// The constant feature that gives the bias. It is large, so that the penalty hardly holds it back.
constexpr float intercept_feature = 30;

/// At twice the calibrated sharpness, the true class's mean probability is near the accuracy, and still
/// smooth.
constexpr float sharpening = 2;

struct Scores {
  float accuracy = 0, mean_probability = 0, cross_entropy = 0;
};

/// Of the logits `scale` x `outputs`. The examples' `weights` have a mean of one.
Scores scores_of(const Tensor& outputs, float scale, std::span<const int> labels, const Tensor& weights) {
  constexpr float min_probability = 1e-6F;
  const int classes = outputs.size(1);
  const Tensor logits = outputs * scale;
  std::vector<float> probabilities(classes);
  Scores mean;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    isa().softmax(logits.data() + i * classes, classes, probabilities.data());
    const float share = weights.data()[i] / static_cast<float>(labels.size()), own = probabilities[labels[i]];
    if (std::ranges::max_element(probabilities) - probabilities.begin() == labels[i]) mean.accuracy += share;
    mean.mean_probability += share * own;
    mean.cross_entropy -= share * std::log(std::max(own, min_probability));
  }
  return mean;
}

/// Temperature scaling (Guo et al. 2017): the factor that makes the best logits of a regression's outputs.
float calibrating_scale(const Tensor& outputs, std::span<const int> labels, const Tensor& weights) {
  constexpr std::array scales{0.5F, 0.75F, 1.0F, 1.4F,  2.0F,  3.0F,  4.0F,
                              5.0F, 6.5F,  8.0F, 10.0F, 13.0F, 17.0F, 22.0F};
  std::array<float, scales.size()> losses{};
  std::ranges::transform(scales, losses.begin(), [&](float scale) {
    return scores_of(outputs, scale, labels, weights).cross_entropy;
  });
  return scales[std::ranges::min_element(losses) - losses.begin()];
}

/// [examples, 1], with a mean of one and the same sum in each class.
Tensor balancing_weights(std::span<const int> labels) {
  std::map<int, float> counts;
  for (const int label : labels) ++counts[label];
  const float per_class = static_cast<float>(labels.size()) / static_cast<float>(counts.size());
  Tensor weights = Tensor::uninitialised({static_cast<int>(labels.size()), 1});
  std::ranges::transform(labels, weights.data(), [&](int label) { return per_class / counts[label]; });
  return weights;
}

Tensor column_means(const Tensor& matrix) {
  return sum_to(matrix, {matrix.size(1)}) * (1 / static_cast<float>(matrix.size(0)));
}

/// Each column's standard deviation, with a floor that keeps a nearly dead feature from being blown up.
Tensor deviations_of(const Tensor& centred) {
  constexpr float floor_share = 0.05F;  // of the mean variance
  const Tensor variances = column_means(centred * centred);
  const float floor =
      floor_share * sum_to(variances, {}).item() / static_cast<float>(variances.count()) + 1e-12F;
  return map([=](float variance) { return std::sqrt(variance + floor); }, variances);
}

}  // namespace

// With the hat matrix H = Q Q^T of the whitened inputs Q, leaving out the group g turns its residuals e into
// (I - H[g, g])^-1 e.
Tensor cross_validated(const Tensor& whitened, const Tensor& targets, std::span<const int> groups) {
  const Tensor residuals = targets - matmul(whitened, matmul(whitened.transpose(), targets));
  std::map<int, std::vector<int>> members;
  for (int i = 0; const int group : groups) members[group].push_back(i++);
  for (const auto& [group, rows] : members) {
    const Tensor own = select(whitened, 0, rows), complement = matmul(own, own.transpose()) * -1;
    for (int i = 0; i < std::ssize(rows); ++i) complement.at({i, i}) += 1;
    const Tensor left_out = cholesky_solve(inverse_cholesky(complement), select(residuals, 0, rows));
    for (int i = 0; const int row : rows) residuals.narrow(0, row, 1).assign(left_out.narrow(0, i++, 1));
  }
  return targets - residuals;
}

RidgeClassifier fit_ridge(const Tensor& features, std::span<const int> labels, std::span<const int> groups,
                          int classes) {
  const int examples = features.size(0), width = features.size(1);
  const Tensor means = column_means(features), centred = features - means,
               deviations = deviations_of(centred);
  // Weighted least squares: each row of the inputs and the targets is scaled by the root of its weight.
  const Tensor weights = balancing_weights(labels),
               roots = map([](float weight) { return std::sqrt(weight); }, weights);
  Tensor inputs = Tensor::full({examples, width + 1}, intercept_feature),
         targets = Tensor::zeros({examples, classes});
  inputs.narrow(1, 0, width).assign(centred / deviations);
  inputs = inputs * roots;
  for (int i = 0; i < examples; ++i) targets.at({i, labels[i]}) = roots.data()[i];
  const Tensor gram = matmul(inputs.transpose(), inputs);

  RidgeClassifier best;
  for (const float penalty : penalties) {
    const Tensor penalised = gram.clone();
    for (int i = 0; i <= width; ++i) penalised.at({i, i}) += penalty * static_cast<float>(width);
    const Tensor factor = inverse_cholesky(penalised);
    const Tensor outputs = cross_validated(matmul(inputs, factor.transpose()), targets, groups) / roots;
    const float scale = calibrating_scale(outputs, labels, weights);
    const Scores scores = scores_of(outputs, sharpening * scale, labels, weights);
    if (best.weight && !(scores.mean_probability > best.smooth_accuracy)) continue;

    const Tensor coefficients =
        (cholesky_solve(factor, matmul(inputs.transpose(), targets)) * scale).transpose();
    const Tensor weight = coefficients.narrow(1, 0, width) / deviations;
    const Tensor bias =
        coefficients.narrow(1, width, 1) * intercept_feature - matmul(weight, means.reshape({width, 1}));
    best = {.weight = weight,
            .bias = bias.reshape({classes}),
            .accuracy = scores.accuracy,
            .smooth_accuracy = scores.mean_probability};
  }
  return best;
}

RidgeClassifier fit_ridge(const Model& backbone, const Subset& pictures) {
  const ImageSet& set = *pictures.images;
  std::vector<int> labels, groups;
  for (const int index : pictures.indices) {
    labels.push_back(set.labels[index]);
    groups.push_back(set.group_of(index));
  }
  return fit_ridge(outputs_in_runtime(backbone, pictures.at_size(backbone.graph[0].shape)), labels, groups,
                   static_cast<int>(set.classes.size()));
}

RidgeClassifier refit_classifier(Model& model, const Subset& pictures) {
  const Layer& classifier = model.graph[model.graph.outputs()[0]];
  Model backbone{.weights = model.weights, .normalisation = model.normalisation};
  for (const Layer& layer : std::span(model.graph.layers()).first(classifier.inputs[0] + 1))
    backbone.graph.append(layer);
  backbone.graph.add_output(classifier.inputs[0]);
  RidgeClassifier ridge = fit_ridge(backbone, pictures);
  model.weights[classifier.name + ".weight"] = ridge.weight;
  model.weights[classifier.name + ".bias"] = ridge.bias;
  model.labels = pictures.images->classes;
  return ridge;
}

float smooth_accuracy(const Tensor& outputs, std::span<const int> labels) {
  const Tensor weights = balancing_weights(labels);
  return scores_of(outputs, sharpening * calibrating_scale(outputs, labels, weights), labels, weights)
      .mean_probability;
}

}  // namespace snug
