// How the search and the training went.
#include <algorithm>
#include <cmath>

#include <snug/apps/report/chart.hpp>
#include <snug/apps/report/sections.hpp>

namespace snug {
namespace {

using enum Series::Mark;

template <class Rows>
std::vector<Point> points(const Rows& rows, const std::string& x, const std::string& y, double y_factor = 1) {
  std::vector<Point> all;
  all.reserve(rows.size());
  for (const Json& row : rows) all.push_back({number_at(row, x), y_factor * number_at(row, y)});
  return all;
}

std::string axis_title(const Metric& metric) { return metric.name + (metric.is_percentage ? ", %" : ""); }
double axis_factor(const Metric& metric) { return metric.is_percentage ? 100 : 1; }

/// The costs with a limit, or else MACs and parameters.
std::vector<std::pair<std::string, Axis>> costs_to_draw(const RunFiles& run) {
  std::vector<std::pair<std::string, Axis>> costs;
  for (const Json& cost : run.details.value("costs", Json::array())) {
    const std::string key = cost.at("key"), name = cost.at("name");
    const char* unit = key.ends_with("_bytes") ? ", bytes" : key.ends_with("_ms") ? ", ms (estimated)" : "";
    if (cost.contains("allowed")) costs.push_back({key, {name + unit, cost["allowed"]}});
  }
  return costs.empty() ? decltype(costs){{"macs", {"MACs"}}, {"parameters", {"parameters"}}} : costs;
}

/// How the cards speak of one way of scoring candidates.
struct ScoringWords {
  const char *dots, *progress, *scores, *samples;
  bool scores_last = true;  // whether an early score can be compared with a late one
};

ScoringWords words_for(const RunFiles& run) {
  if (run.finalists.value("space", Json::object()).contains("uncut"))
    return {"cuts", "samples",
            "A cut's proxy score is that of a linear classifier on its features, before any fine-tuning.",
            "Every cut that was scored."};
  if (run.finalists.value("result", Json::object()).contains("first_guess_score"))
    return {"candidates", "samples",
            "The proxy score is a forecast of the accuracy after training, as any trials have corrected it. "
            "Candidates above the front had no trial, and are much like a finalist that lost.",
            "Every network that the strategy proposed."};
  return {"last rounds", "steps of the shared weights",
          "Proxy scores come from shared weights: they rank candidates, and are not what training reaches. "
          "The front is of the finalists and some cheaper candidates, scored on the same examples.",
          "Every sample of the strategy, from the end of the warm-up.", false};
}

/// The winner's score, the gain and the front, as the search printed them. A report of `search` has them on
/// top.
std::string outcome_card(const RunFiles& run) {
  if (run.record.at("command") == "search") return "";
  std::vector<Bar> rows;
  for (const Json& line : run.details.value("search_summary", Json::array()))
    rows.push_back(summary_row(line));
  return rows.empty() ? ""
                      : card("What the search found", bars(rows),
                             "snug train RUN --candidate N trains any network of the Pareto front.", true);
}

}  // namespace

std::string search_cards(const RunFiles& run) {
  if (run.candidates.empty()) return "";
  const Json rounds = run.finalists.value("rounds", Json::array());
  const Json front = run.finalists.value("result", Json::object()).value("pareto_front", Json::array());
  const ScoringWords words = words_for(run);
  // With shared weights, earlier scores came from weaker weights, and would only say how far those had got.
  const double latest = words.scores_last ? 0
                                          : 0.75 * number_at(run.candidates.back(), "round") +
                                                0.25 * number_at(run.candidates[0], "round");
  const auto late =
      std::ranges::find_if(run.candidates, [&](const Json& c) { return number_at(c, "round") >= latest; });
  const double percent = axis_factor(run.metric());
  const Axis score{"proxy " + axis_title(run.metric())},
      steps{rounds.empty() ? "round" : words.progress, {}, true};

  std::string cards = outcome_card(run);
  for (const auto& [key, axis] : costs_to_draw(run)) {
    cards += card(
        "Proxy score against " + axis.title,
        draw_chart(axis, score,
                   {{words.dots, dots, colour::main,
                     points(std::span(late, run.candidates.end()), key, "proxy_score", percent)},
                    {"Pareto front", rings, colour::accent, points(front, key, "proxy_score", percent)}}),
        words.scores);
  }
  for (const auto& [key, axis] : costs_to_draw(run)) {
    std::vector<Point> samples = points(run.candidates, "round", key);
    for (Point& sample : samples) {
      if (sample.x >= 1 && sample.x <= static_cast<double>(rounds.size()))
        sample.x = number_at(rounds[static_cast<std::size_t>(sample.x) - 1], "steps");
    }
    cards += card("Cost over the search: " + axis.title,
                  draw_chart(steps, axis, {{"samples", dots, colour::main, samples}}), words.samples);
  }
  if (rounds.empty()) return cards;
  if (!std::isnan(number_at(rounds.back(), "entropy"))) {
    cards += card("The controller's entropy",
                  draw_chart(steps, {"nats"}, {{"", line, colour::main, points(rounds, "steps", "entropy")}}),
                  "It falls as the controller becomes surer of its choices.");
  }
  if (!std::isnan(number_at(rounds.back(), "loss"))) {
    cards += card("The shared weights' loss",
                  draw_chart(steps, {"loss"}, {{"", line, colour::main, points(rounds, "steps", "loss")}}),
                  "The mean of each round, over the sampled networks.");
  }
  return cards;
}

std::string training_cards(const RunFiles& run) {
  if (run.metrics.empty()) return "";
  const Metric& metric = run.metric();
  const auto curve = [&](const std::string& title, const std::string& key, double factor,
                         bool from_zero = false) {
    return draw_chart({"epochs", {}, true}, {title, {}, from_zero},
                      {{"", line, colour::main, points(run.metrics, "epochs", key, factor)}});
  };
  const std::string validation = metric.key(ScoredSplit::validation);
  // A run that learns from the validation data too has no such curve.
  const bool has_learnt_all =
      std::ranges::none_of(run.metrics, [&](const Json& row) { return row.contains(validation); });
  return (has_learnt_all ? ""
                         : card("Validation", curve(axis_title(metric), validation, axis_factor(metric)),
                                "On data that was held out of training, about once an epoch.")) +
         card("Training loss", curve("loss", "loss", 1),
              "The mean of each round, with augmentation or dropout.") +
         card("Learning rate", curve("rate", "rate", 1, true), "At the end of each round.");
}

}  // namespace snug
