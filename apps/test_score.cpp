#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/details.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/apps/test_score.hpp>
#include <snug/apps/units.hpp>
#include <snug/nn/evaluation.hpp>
#include <snug/tensor/error.hpp>

namespace snug {
namespace {

/// Wilson's interval, within which the accuracy on many more such pictures lies with a chance of 95%.
std::pair<double, double> likely_range(double accuracy, double count) {
  const double z2 = 1.96 * 1.96 / count, middle = (accuracy + z2 / 2) / (1 + z2);
  const double reach = std::sqrt(z2 * accuracy * (1 - accuracy) + z2 * z2 / 4) / (1 + z2);
  return {std::max(middle - reach, 0.0), std::min(middle + reach, 1.0)};
}

}  // namespace

void add_accuracy(Summary& summary, const Model& model, const ImageSet& test, const std::string& path,
                  int batch) {
  Progress progress("testing", "pictures");
  const Subset all = Subset::whole(test);
  Tensor results;
  try {
    results = logits(model, all, batch, [&](int done) { progress.update(1.0 * done / test.size(), done); });
  } catch (const InputError& error) {
    fail<InputError>(path, ": ", error.what());
  }
  const float overall = accuracy(results, all);
  summary.add_score(Summary::test, model.graph.task(), overall);
  const auto [low, high] = likely_range(overall, test.size());
  summary.lines.back() += fmt::format(" of {} pictures (95% sure: {:.1f}% to {:.1f}%)",
                                      with_commas(test.size()), 100 * low, 100 * high);

  add_mistakes(summary, results, test.at_size(model.graph.task().input), model.labels);

  std::map<int, std::pair<double, double>> by_class;  // right, and in all
  for (int i = 0; const bool right : correct(results, all)) {
    auto& [hits, size] = by_class[test.labels[i++]];
    hits += right;
    ++size;
  }
  double balanced = 0;
  for (const auto& [label, counts] : by_class)
    balanced += counts.first / counts.second / static_cast<double>(by_class.size());
  if (std::abs(balanced - overall) > 0.005)
    summary.row("by class", fmt::format("{:.2f}% on average; the classes differ in size", 100 * balanced));
  summary.json.update(
      {{"accuracy_interval", {low, high}}, {"balanced_accuracy", balanced}, {"pictures", test.size()}});
}

}  // namespace snug
