#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <snug/data/camera_effects.hpp>
#include <snug/nn/novelty/features.hpp>
#include <snug/nn/novelty/learning.hpp>
#include <snug/nn/novelty/outliers.hpp>
#include <snug/nn/pretrained/cholesky.hpp>
#include <snug/nn/runtime/novelty.hpp>
#include <snug/tensor/elementwise.hpp>
#include <snug/tensor/matmul.hpp>

namespace snug {
namespace {

constexpr int max_pictures = 400, min_pictures = 64, novelty_folds = 4;
/// Of the training pictures and their augmented forms, each scored by a test that was fitted without it.
constexpr double share_known = 0.95;

float quantile(std::vector<float> values, double share) {
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

/// Keeps `share_known` of the `own` scores. Where the outliers lie well beyond those, it moves towards them,
/// which spares new pictures that stray further than any training picture did.
float limit_between(const std::vector<float>& own, const std::vector<float>& outliers) {
  constexpr double nearest_outliers = 0.1;  // a quantile
  constexpr float share_of_gap = 0.3F;
  const float limit = quantile(own, share_known), spread = limit - quantile(own, 0.5);
  // Real foreign pictures come nearer than made-up ones, so only a gap beyond the own scores' spread counts.
  return limit + share_of_gap * std::max(quantile(outliers, nearest_outliers) - limit - spread, 0.0F);
}

/// `photo` as the camera might take it on another day.
std::vector<std::uint8_t> retaken(std::vector<std::uint8_t> photo, const MapShape& shape, Random random) {
  constexpr float max_shift = 0.1F, max_zoom = 0.15F;
  if (shape.channels != 1 && shape.channels != 3) return photo;
  const auto either_way = [&](float limit) { return limit * (2 * random.uniform() - 1); };
  const float step = 1 + either_way(max_zoom);
  const Viewpoint view{.down = either_way(max_shift * static_cast<float>(shape.height)),
                       .across = either_way(max_shift * static_cast<float>(shape.width)),
                       .row_step = step,
                       .column_step = step};
  std::vector<float> values(photo.size());
  photograph(photo.data(), shape, view, CameraEffects::usual().drawn(random.fork("effects")),
             random.fork("noise"), values.data());
  std::ranges::transform(values, photo.begin(), [](float value) { return static_cast<std::uint8_t>(value); });
  return photo;
}

/// A share of the contrast of the plainest class, so zero if some class is a flat colour.
float contrast_floor(const Subset& pictures) {
  constexpr double low_quantile = 0.1;  // passes over a few blank frames among a class's pictures
  constexpr float share = 0.35F;        // leaves room for dim light
  constexpr float noise_level = 2;      // the contrast that noise alone can reach
  std::map<int, std::vector<float>> by_class;
  for (int i = 0; const int index : pictures.indices)
    by_class[pictures.images->labels[index]].push_back(
        contrast(pixels_of(pictures, i++), pictures.images->shape.channels));
  float lowest = INFINITY;
  for (const auto& [label, contrasts] : by_class)
    lowest = std::min(lowest, quantile(contrasts, low_quantile));
  return lowest > noise_level ? share * lowest : 0;
}

float mean_of(const Tensor& values) { return sum_to(values, {}).item() / static_cast<float>(values.count()); }
Tensor mean_row(const Tensor& rows) {
  return sum_to(rows, {1, rows.size(1)}) * (1 / static_cast<float>(rows.size(0)));
}
/// The mean of x x^T over the `rows` x.
Tensor second_moment(const Tensor& rows) {
  return matmul(rows.transpose(), rows) * (1 / static_cast<float>(rows.size(0)));
}

float deviation_of(const Tensor& values) {
  constexpr float min_variance = 1e-6F;
  const Tensor centred = values - Tensor::full({}, mean_of(values));
  return std::sqrt(mean_of(centred * centred) + min_variance);
}

Tensor plus_diagonal(const Tensor& matrix, float amount) {
  Tensor sum = matrix.clone();
  for (int i = 0; i < sum.size(0); ++i) sum.at({i, i}) += amount;
  return sum;
}

/// [count, features]: an orthonormal basis of the directions of most variance, by subspace iteration.
Tensor principal_directions(const Tensor& covariance, int count) {
  constexpr int iterations = 20;
  // The same eigenvectors, and full rank however few the pictures are.
  const Tensor shifted = plus_diagonal(covariance, 1);
  Tensor directions = Tensor::uniform({count, covariance.size(0)}, 1, Random(0));
  for (int i = 0; i < iterations; ++i) {
    directions = matmul(directions, shifted);
    directions = matmul(inverse_cholesky(matmul(directions, directions.transpose())), directions);
  }
  return directions;
}

/// Stores `values` as row `row` of the table, and returns them as rounding has left them.
Tensor set_row(NoveltyTest& test, int row, const Tensor& values) {
  float largest = std::numeric_limits<float>::epsilon();
  for (const float value : values.values()) largest = std::max(largest, std::abs(value));
  const float scale = test.scales[row] = largest / 127;
  const Tensor steps = map([=](float value) { return std::round(value / scale); }, values);
  std::ranges::transform(steps.values(), test.table.begin() + Index{row} * test.features(),
                         [](float step) { return static_cast<std::int8_t>(step); });
  return steps * scale;
}

Tensor novelties(const NoveltyTest& test, const Tensor& features) {
  Tensor scores = Tensor::uninitialised({features.size(0)});
  for (int i = 0; i < features.size(0); ++i)
    scores.data()[i] = novelty(test, features.narrow(0, i, 1).values());
  return scores;
}

/// A test's table, from the features of `own` pictures and of `outliers`. Both are [pictures, features].
NoveltyTest fit_table(const Tensor& own, const Tensor& outliers, int rows) {
  constexpr float variance_floor = 0.05F;  // of the mean variance, so that no dead feature is blown up
  constexpr float shrinkage = 0.3F;
  const int width = own.size(1);
  NoveltyTest test{std::vector<std::int8_t>(Index{rows} * width), std::vector<float>(rows)};
  const Tensor mean = set_row(test, NoveltyTest::mean_row, mean_row(own)), centred = own - mean,
               variances = mean_row(centred * centred);
  const float floor = variance_floor * mean_of(variances) + 1e-12F;
  const Tensor inverse_deviations =
      set_row(test, NoveltyTest::inverse_deviation_row,
              map([=](float variance) { return 1 / std::sqrt(variance + floor); }, variances));
  const Tensor z = centred * inverse_deviations, covariance = second_moment(z);
  if (const int count = rows - NoveltyTest::first_direction_row; count > 0) {
    const Tensor directions = principal_directions(covariance, count);
    for (int i = 0; i < count; ++i)
      set_row(test, NoveltyTest::first_direction_row + i, directions.narrow(0, i, 1));
  }

  // Fisher's linear discriminant, with shrinkage. It is scaled to vary as much as the residual's term does.
  const Tensor outlier_z = (outliers - mean) * inverse_deviations, outlier_mean = mean_row(outlier_z);
  const Tensor scatter = plus_diagonal(covariance + second_moment(outlier_z - outlier_mean), shrinkage);
  const Tensor discriminant = cholesky_solve(inverse_cholesky(scatter), outlier_mean.transpose());
  const float factor = deviation_of(novelties(test, own)) / deviation_of(matmul(z, discriminant));
  set_row(test, NoveltyTest::discriminant_row, discriminant * factor);
  return test;
}

}  // namespace

std::optional<NoveltyTest> learn_novelty_test(const Model& model, const Subset& pictures) {
  using Bytes = NoveltyExamples::Bytes;
  const MapShape& shape = pictures.images->shape;
  const auto outlier = [&](const Bytes& photo, int number, Random random) {
    return number % 2 == 0 ? dead_leaves(shape, random) : warped_patch({shape, photo}, random);
  };
  return learn_novelty_test(
      model, pictures,
      {[&](const Bytes& photo, Random random) { return retaken(photo, shape, random); }, outlier});
}

std::optional<NoveltyTest> learn_novelty_test(const Model& model, const Subset& pictures,
                                              const NoveltyExamples& made_up) {
  const auto [rows, width] = NoveltyTest::size_for(model.graph);
  Subset sample = stratified_sample(pictures, max_pictures);
  // A tiny set is repeated, since each repeat is augmented in another way.
  for (int i = 0; sample.size() < min_pictures; ++i) sample.indices.push_back(sample.indices[i]);
  const int count = sample.size();
  const auto photo = [&](int i) { return pixels_of(sample, i); };
  const Random random = Random(0).fork("novelty");

  // The pictures as they are, and then augmented.
  const Tensor own =
      features_of(
          model, 2 * count,
          [&](int i) { return i < count ? photo(i) : made_up.retaken(photo(i - count), random.fork(i)); })
          .narrow(1, 0, width)
          .contiguous();
  const Tensor outliers =
      features_of(model, count,
                  [&](int i) { return made_up.outlier(photo(i / 2), i, random.fork("outlier").fork(i)); })
          .narrow(1, 0, width)
          .contiguous();
  if (!std::isfinite(mean_of(own * own) + mean_of(outliers * outliers))) return std::nullopt;

  // The network has fitted these pictures, and so would the table: both make them seem less novel than new
  // ones. Augmentation makes up for the first, and cross-validation for the second.
  const std::vector<int> fold_of = assign_folds(sample, novelty_folds);
  std::vector<float> scores;
  for (int fold = 0; fold < novelty_folds; ++fold) {
    std::vector<int> fitted, held_out;
    for (int i = 0; i < 2 * count; ++i) (fold_of[i % count] == fold ? held_out : fitted).push_back(i);
    const Tensor found =
        novelties(fit_table(select(own, 0, fitted), outliers, rows), select(own, 0, held_out));
    scores.insert(scores.end(), found.values().begin(), found.values().end());
  }
  NoveltyTest test = fit_table(own, outliers, rows);
  const Tensor of_outliers = novelties(test, outliers);
  test.max_novelty = limit_between(scores, {of_outliers.values().begin(), of_outliers.values().end()});
  test.min_contrast = contrast_floor(sample);
  return test;
}

NoveltyTest recalibrated_novelty_test(const Model& in_float, const Model& in_int8, const Subset& pictures) {
  NoveltyTest test = in_float.novelty_test.value();
  const Subset sample = pictures.slice(0, max_pictures / 2);
  const Tensor before = novelties(test, features_of(in_float, sample)),
               after = novelties(test, features_of(in_int8, sample));
  // The limit bears only on the more novel pictures.
  const auto upper = [](const Tensor& scores) {
    constexpr double high_quantile = 0.85;
    return quantile({scores.values().begin(), scores.values().end()}, high_quantile);
  };
  test.max_novelty += upper(after) - upper(before);
  return test;
}

}  // namespace snug
