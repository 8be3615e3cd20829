#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/data/picture_file.hpp>
#include <snug/data/signal/plot.hpp>
#include <snug/nn/class_scores.hpp>
#include <snug/nn/evaluation.hpp>
#include <snug/nn/novelty/features.hpp>
#include <snug/nn/novelty/label_errors.hpp>
#include <snug/nn/reporting/formatting.hpp>
#include <snug/nn/tasks/picture_score.hpp>
#include <snug/nn/tasks/task_kind.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

constexpr std::size_t max_classes_shown = 12, mistakes_shown = 12;
constexpr int largest_thumbnail = 96;  // pixels high
constexpr std::size_t label_errors_in_row = 3;
/// The most training pictures to score, and to search for wrong labels.
constexpr int max_scored = 500, max_searched = 2000;

struct Tested {
  std::vector<int> labels;  // as the model numbers them
  Tensor logits;
  ClassScores scores;
};

Tested run_test(const Model& model, const PictureTest& test, const Observer& observer) try {
  const ImageSet& pictures = test.pictures;
  StageProgress progress(observer, "testing", pictures.framing.noun() + std::string("s"));
  const ImageSet truth{.labels = labels_in_model(model, pictures)};
  const Tensor results = logits(model, Subset::whole(pictures), test.batch,
                                [&](int done) { progress.update(1.0 * done / pictures.size(), done); });
  return {truth.labels, results,
          score_classes(truth.labels, correct(results, Subset::whole(truth)), pictures.groups,
                        model.graph.task().classes)};
} catch (const InputError& error) {
  fail<InputError>(test.path, ": ", error.what());
}

/// Shows the weakest first, and warns of any class that the model never finds.
void add_classes(Summary& summary, const ClassScores& scores, const Model& model, const Observer& observer) {
  const std::vector<std::string>& labels = model.labels;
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
    if (shown.size() < max_classes_shown)
      shown.push_back(fmt::format("{} ({} of {})", labels[label], correct, examples));
    if (correct == 0) missed.push_back(fmt::format("0 of {} '{}'", examples, labels[label]));
  }
  summary.row(shown.size() < present.size() ? "weakest" : "by class",
              fmt::format("{}", fmt::join(shown, ", ")));
  if (!missed.empty())
    observer.warn(fmt::format("Of the test {}s, the model found {}.", model.graph[0].framing.noun(),
                              fmt::join(missed, ", ")));
}

/// A JPEG as the percent-encoded part of a data URL.
std::string thumbnail(const ImageSet& pictures, int index) {
  const std::optional<FrontEnd>& front_end = pictures.framing.front_end;
  MapShape shape = at_resolution(pictures.shape, std::min(pictures.shape.height, largest_thumbnail));
  shape.channels = shape.channels == 3 ? 3 : 1;
  const std::string jpeg = encode_jpeg(
      front_end ? plot_window(*front_end, pictures.image(index))
                : fit_picture({pictures.shape, {pictures.image(index), pictures.image(index + 1)}}, shape));
  return fmt::format("%{:02x}", fmt::join(std::vector<unsigned char>(jpeg.begin(), jpeg.end()), "%"));
}

/// The confusion matrix, and thumbnails of the mistakes that the model was surest of. `logits` has a row for
/// each picture, and `truth` its index in `labels`.
void add_mistakes(Summary& summary, const Tensor& logits, const ImageSet& pictures,
                  const std::vector<int>& truth, const std::vector<std::string>& labels) {
  struct Mistake {
    float probability;
    int picture, said;
  };
  std::vector<Mistake> mistakes;
  std::map<std::pair<int, int>, int> confusion;
  for (int i = 0; i < pictures.size(); ++i) {
    const std::span<float> row = logits.narrow(0, i, 1).values();
    const int said = static_cast<int>(std::ranges::max_element(row) - row.begin());
    ++confusion[{truth[i], said}];
    float total = 0;
    for (const float logit : row) total += std::exp(logit - row[said]);
    if (said != truth[i] && std::isfinite(total)) mistakes.push_back({1 / total, i, said});
  }
  std::ranges::stable_sort(mistakes, std::greater(), &Mistake::probability);
  mistakes.resize(std::min(mistakes.size(), mistakes_shown));

  summary.details.update({{"labels", labels}, {"confusion", Json::array()}, {"mistakes", Json::array()}});
  for (const auto& [cell, count] : confusion)
    summary.details["confusion"].push_back({cell.first, cell.second, count});
  for (const auto& [probability, picture, said] : mistakes) {
    summary.details["mistakes"].push_back(
        {{"label", truth[picture]},
         {"said", said},
         {"probability", probability},
         {"file", pictures.files.empty() ? fmt::format("test picture {}", picture) : pictures.files[picture]},
         {"jpeg", thumbnail(pictures, picture)}});
  }
}

/// The score of always saying the commonest class.
double chance_of(const ClassScores& scores) {
  int present = 0, largest = 0, total = 0;
  for (const ClassScore& own : scores.classes) {
    present += own.examples > 0;
    largest = std::max(largest, own.examples);
    total += own.examples;
  }
  return scores.uneven ? 1.0 / present : 1.0 * largest / total;
}

/// All go into the JSON, a few into a row, and the first thumbnails into the report.
void add_label_errors(Summary& summary, const std::vector<LabelError>& errors, const ImageSet& pictures) {
  Json& all = summary.json["mislabelled"] = Json::array();
  Json& shown = summary.details["mislabelled"] = Json::array();
  std::vector<std::string> named;
  for (const auto& [picture, likely, log_odds] : errors) {
    const std::string file =
        pictures.files.empty() ? fmt::format("training picture {}", picture) : pictures.files[picture];
    all.push_back({{"file", file},
                   {"label", pictures.classes[pictures.labels[picture]]},
                   {"likely", pictures.classes[likely]}});
    if (named.size() < label_errors_in_row)
      named.push_back(fmt::format("{} (like '{}')", file, pictures.classes[likely]));
    if (shown.size() == mistakes_shown) continue;
    shown.push_back(all.back());
    shown.back()["jpeg"] = thumbnail(pictures, picture);
  }
  if (errors.empty()) return;
  summary.row("mislabelled", fmt::format("perhaps {}{}", fmt::join(named, ", "),
                                         errors.size() > named.size()
                                             ? fmt::format(" and {} more", errors.size() - named.size())
                                             : ""));
}

}  // namespace

void add_accuracy(Summary& summary, const Model& model, const PictureTest& test, const Observer& observer) {
  const ImageSet& pictures = test.pictures;
  const char* const noun = pictures.framing.noun();
  const auto [labels, results, scores] = run_test(model, test, observer);
  summary.add_score(ScoredSplit::test, picture_classification().metric(),
                    static_cast<float>(scores.headline()));
  summary.lines.back() +=
      fmt::format("{} of {} {}s{} (95% sure: {:.1f}% to {:.1f}%)",
                  scores.uneven ? " as the mean by class," : "", with_commas(pictures.size()), noun,
                  scores.groups < pictures.size() ? " in " + with_commas(scores.groups) + " groups" : "",
                  100 * scores.low, 100 * scores.high);
  if (scores.uneven)
    summary.row(fmt::format("by {}", noun),
                fmt::format("{:.2f}%; the classes differ in size", 100 * scores.overall));
  summary.json.update({{"accuracy_interval", {scores.low, scores.high}},
                       {"chance_accuracy", chance_of(scores)},
                       {"balanced_accuracy", scores.mean_by_class},
                       {"overall_accuracy", scores.overall},
                       {"examples", pictures.size()},
                       {fmt::format("{}s", noun), pictures.size()},
                       {"groups", scores.groups}});
  add_classes(summary, scores, model, observer);
  add_mistakes(summary, results, pictures.at_size(model.graph.task().input), labels, model.labels);
}

void add_training_review(Summary& summary, const Model& model, const TrainingData& data) {
  const Subset sample = stratified_sample(data.train.at_size(model.graph[0].shape), max_scored);
  const ImageSet& pictures = *sample.images;
  std::vector<int> labels;
  for (const int index : sample.indices) labels.push_back(pictures.labels[index]);
  const double training = score_classes(labels, correct(outputs_in_runtime(model, sample), sample), {},
                                        model.graph.task().classes)
                              .headline();
  summary.json["training_accuracy"] = training;
  summary.row("compare", fmt::format("{:.2f}% by chance, {:.2f}% on the training {}s",
                                     100 * summary.json.at("chance_accuracy").get<double>(), 100 * training,
                                     pictures.framing.noun()));
  add_label_errors(
      summary, find_label_errors(model, stratified_sample(Subset::whole(pictures), max_searched)), pictures);
}

double headline_accuracy(const Model& model, const PictureTest& test, const Observer& observer) {
  return run_test(model, test, observer).scores.headline();
}

}  // namespace snug
