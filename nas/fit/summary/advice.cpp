#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <snug/nas/fit/summary/advice.hpp>

namespace snug {
namespace {

constexpr double good_accuracy = 0.98;    // it needs no advice
constexpr double fitted_accuracy = 0.9;   // on its training pictures: below this a model underfits
constexpr double overfitting_gap = 0.05;  // between the training and the test accuracy
constexpr double full_share = 0.85;       // of a limit, from which it holds the network back
/// Of the way from chance to a perfect score. A model that gets further has learnt something, even where
/// there are too few test pictures to prove it.
constexpr double chance_margin = 0.25;
constexpr std::size_t max_classes_named = 3;

/// Those under the mean, the weakest first.
std::vector<std::string> weakest_classes(const Json& result) {
  std::vector<Json> classes = result.at("classes");
  const auto accuracy = [](const Json& own) { return own.at("accuracy").get<double>(); };
  std::ranges::stable_sort(classes, {}, accuracy);
  std::vector<std::string> names;
  for (const Json& own : classes) {
    if (names.size() < max_classes_named && accuracy(own) < result.at("balanced_accuracy").get<double>())
      names.push_back(own.at("label"));
  }
  return names;
}

/// The name of the limit that the model fills most, or an empty one if it is near none.
std::string tightest_limit(const Json& costs) {
  std::string name;
  double fullest = full_share;
  for (const Json& cost : costs) {
    if (!cost.contains("allowed")) continue;
    if (const double share = cost.at("used").get<double>() / cost.at("allowed").get<double>();
        share > fullest) {
      fullest = share;
      name = cost.at("name");
    }
  }
  return name;
}

}  // namespace

void add_advice(Summary& summary, const Model& in_float, const TaskData& data, const Observer& observer) {
  data.review_training(summary, in_float);
  Json& result = summary.json;
  if (!result.contains("training_accuracy")) return;
  const double test = result.at("accuracy"), training = result.at("training_accuracy"),
               chance = result.at("chance_accuracy"), at_least = result.at("accuracy_interval").at(0);
  const char* const noun = result.contains("front_end") ? "recording" : "picture";
  const bool at_chance = at_least <= chance && test < chance + chance_margin * (1 - chance);
  if (at_chance)
    observer.warn(
        fmt::format("The model is no better than chance: it scores {:.1f}% on the test {}s, and "
                    "guessing scores {:.1f}%.",
                    100 * test, noun, 100 * chance));

  const bool can_improve = test < good_accuracy, underfits = can_improve && training < fitted_accuracy,
             overfits = can_improve && training - test > overfitting_gap;
  const std::vector<std::string> weakest = weakest_classes(result);
  // A pretrained network that was cut to fit gains from more room even when it fits its training pictures.
  const bool wants_room = underfits || (can_improve && !in_float.credit.empty());
  const std::string limit = wants_room ? tightest_limit(summary.details.value("costs", Json::array())) : "";
  const bool wants_pictures = overfits || (can_improve && !underfits);

  std::vector<std::string> steps;
  if (at_chance) steps.push_back(fmt::format("check that the labels match what the {}s show", noun));
  if (wants_pictures)
    steps.push_back(weakest.empty()
                        ? fmt::format("add {}s", noun)
                        : fmt::format("add {}s, above all of '{}'", noun, fmt::join(weakest, "', '")));
  if (underfits) steps.push_back(fmt::format("train for longer, as it still misses training {}s", noun));
  if (!limit.empty()) steps.push_back("raise the limit on " + limit);
  if (!steps.empty()) summary.row("advice", fmt::format("{}", fmt::join(steps, "; ")));
  result["advice"] = {{"no_better_than_chance", at_chance},
                      {"weakest_classes", weakest},
                      {"more_pictures", wants_pictures},
                      {"more_time", underfits},
                      {"raise_limit", limit.empty() ? Json() : Json(limit)}};
}

}  // namespace snug
