#include <snug/nn/class_scores.hpp>
#include <snug/nn/evaluation.hpp>
#include <snug/nn/graph/compact.hpp>
#include <snug/nn/train/shift_test.hpp>
#include <snug/nn/trainer.hpp>

#include "support.hpp"

namespace snug::test {
namespace {

/// A bright square on noise. Each class has its own place and size, and both vary a little.
ImageSet squares(int count, int class_offset, int class_growth, int jitter) {
  ImageSet set{.shape = {24, 24, 1}, .classes = {"a", "b", "c"}};
  Random random(1);
  for (int i = 0; i < count; ++i) {
    const int label = i % 3, side = 6 + label * class_growth;
    const int left = 12 - side / 2 + (label - 1) * class_offset + random.between(-jitter, jitter),
              top = 12 - side / 2 + random.between(-jitter - 1, jitter + 1);
    for (int y = 0; y < 24; ++y) {
      for (int x = 0; x < 24; ++x)
        set.pixels.push_back(static_cast<std::uint8_t>(
            random.below(60) + (x >= left && x < left + side && y >= top && y < top + side ? 180 : 0)));
    }
    set.labels.push_back(label);
  }
  return set;
}

}  // namespace

TEST_CASE("with uneven classes the headline is the mean by class") {
  std::vector<int> labels(100);
  std::vector<bool> right(100, true);
  for (int i = 0; i < 3; ++i) labels[i] = 2, right[i] = false;
  const ClassScores scores = score_classes(labels, right, {}, 3);
  CHECK((scores.uneven && scores.headline() == 0.5 && scores.overall == 0.97));
  CHECK(
      (scores.classes[2].examples == 3 && scores.classes[2].correct == 0 && scores.classes[1].examples == 0));
  CHECK(scores.high - scores.low > 0.45);  // three pictures carry half of it
}

TEST_CASE("the interval counts groups, not copies") {
  const auto interval = [](int copies) {
    std::vector<int> labels, groups;
    std::vector<bool> right;
    for (int i = 0; i < 100 * copies; ++i) {
      groups.push_back(i % 100);
      labels.push_back(i % 2);
      right.push_back(i % 100 < 80);
    }
    const ClassScores scores = score_classes(labels, right, groups, 2);
    return std::pair(scores.low, scores.high);
  };
  for (const int copies : {1, 4}) {  // Wilson's for 80 of 100
    CHECK(interval(copies).first == doctest::Approx(0.7112).epsilon(1e-4));
    CHECK(interval(copies).second == doctest::Approx(0.8666).epsilon(1e-4));
  }
}

TEST_CASE("classes are matched by name, numbers included") {
  const Model model{.labels = {"0", "1", "10", "2"}};
  CHECK(labels_in_model(model, {.labels = {0, 1, 1}, .classes = {"0", "2"}}) == std::vector{0, 3, 3});
  CHECK_HAS(error_of([&] {
              labels_in_model(model, {.classes = {"0", "3"}});
            }),
            "no class '3'; its 4 classes are '0', '1'");
}

TEST_CASE("the shift test objects to classes that differ by position, and to no others") {
  const auto keeps_labels = [](const ImageSet& set) { return shifting_keeps_labels(Subset::whole(set)); };
  CHECK(!keeps_labels(squares(120, 2, 0, 0)));
  CHECK(keeps_labels(squares(120, 0, 2, 0)));
  CHECK(keeps_labels(squares(120, 0, 0, 4)));
  CHECK(keeps_labels(patterns(120, 16, 1)));
}

TEST_CASE("the default recipe ends by learning classes that its shifts blur" * doctest::skip(emulated())) {
  const ImageSet set = squares(900, 2, 0, 0);
  const Graph graph = build_compact(
      {24, 8, 2, Activation::relu, true, {{BlockKind::dense, 1, 16}, {BlockKind::dense, 2, 16}}},
      {set.shape, 3});
  Recipe recipe = short_recipe(set.shape, set.size());
  const auto accuracy = [&] {
    return train(graph, hold_out_validation(set), {recipe, {.steps = {600}}}).validation;
  };
  CHECK(accuracy() > 0.95);
  recipe.ends_unmoved = false;
  CHECK(accuracy() < 0.9);
}

TEST_CASE("a time limit that nothing fits still gives a run its least steps") {
  const ImageSet set = patterns(30, 4, 1);
  const Graph graph = build_compact({4, 4, 2, Activation::relu, true, {}}, {set.shape, 3});
  const TrainingResult result =
      train(graph, hold_out_validation(set), {short_recipe(set.shape, 30, 4), {.seconds = 1e-6}});
  CHECK(result.rounds.back().steps == min_timed_steps);
}

}  // namespace snug::test
