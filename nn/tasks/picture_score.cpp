#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/cli/terminal.hpp>
#include <snug/apps/cli/units.hpp>
#include <snug/apps/details.hpp>
#include <snug/apps/test_score.hpp>
#include <snug/nn/class_scores.hpp>
#include <snug/nn/evaluation.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr std::size_t most_classes_shown = 12;

struct Tested {
  std::vector<int> labels;  // as the model numbers them
  Tensor logits;
  ClassScores scores;
};

Tested run_test(const Model& model, const ImageSet& test, const std::string& path, int batch) try {
  Progress progress("testing", "pictures");
  const ImageSet truth{.labels = labels_in_model(model, test)};
  const Tensor results = logits(model, Subset::whole(test), batch,
                                [&](int done) { progress.update(1.0 * done / test.size(), done); });
  return {truth.labels, results,
          score_classes(truth.labels, correct(results, Subset::whole(truth)), test.groups,
                        model.graph.task().classes)};
} catch (const InputError& error) {
  fail<InputError>(path, ": ", error.what());
}

/// Shows the weakest first, and warns of any class that the model never finds.
void add_classes(Summary& summary, const ClassScores& scores, const std::vector<std::string>& labels) {
  std::vector<int> present;
  Json& all = summary.json["classes"] = Json::array();
  for (int label = 0; label < std::ssize(labels); ++label) {
    const ClassScore& own = scores.classes[label];
    if (own.examples == 0) continue;
    present.push_back(label);
    all.push_back({{"label", labels[label]},
                   {"examples", own.examples},
                   {"correct", own.correct},
                   {"accuracy", own.recall()}});
  }
  std::ranges::stable_sort(present, {}, [&](int label) { return scores.classes[label].recall(); });
  std::vector<std::string> shown, missed;
  for (const int label : present) {
    const auto [examples, correct] = scores.classes[label];
    if (shown.size() < most_classes_shown)
      shown.push_back(fmt::format("{} ({} of {})", labels[label], correct, examples));
    if (correct == 0) missed.push_back(fmt::format("0 of {} '{}'", examples, labels[label]));
  }
  summary.row(shown.size() < present.size() ? "weakest" : "by class",
              fmt::format("{}", fmt::join(shown, ", ")));
  if (!missed.empty())
    warn(fmt::format("Of the test pictures, the model found {}.", fmt::join(missed, ", ")));
}

}  // namespace

void add_accuracy(Summary& summary, const Model& model, const ImageSet& test, const std::string& path,
                  int batch) {
  const auto [labels, results, scores] = run_test(model, test, path, batch);
  summary.add_score(Summary::test, model.graph.task(), static_cast<float>(scores.headline()));
  summary.lines.back() +=
      fmt::format("{} of {} pictures{} (95% sure: {:.1f}% to {:.1f}%)",
                  scores.uneven ? " as the mean by class," : "", with_commas(test.size()),
                  scores.groups < test.size() ? " in " + with_commas(scores.groups) + " groups" : "",
                  100 * scores.low, 100 * scores.high);
  if (scores.uneven)
    summary.row("by picture", fmt::format("{:.2f}%; the classes differ in size", 100 * scores.overall));
  summary.json.update({{"accuracy_interval", {scores.low, scores.high}},
                       {"balanced_accuracy", scores.mean_by_class},
                       {"overall_accuracy", scores.overall},
                       {"examples", test.size()},
                       {"pictures", test.size()},
                       {"groups", scores.groups}});
  add_classes(summary, scores, model.labels);
  add_mistakes(summary, results, test.at_size(model.graph.task().input), labels, model.labels);
}

void add_float_accuracy(Summary& summary, const Model& model, const ImageSet& test, const std::string& path,
                        int batch) {
  const double headline = run_test(model, test, path, batch).scores.headline();
  summary.json["float_accuracy"] = std::round(headline * 1e6) / 1e6;
  summary.row("in float32", format_score(model.graph.task(), headline));
}

}  // namespace snug
