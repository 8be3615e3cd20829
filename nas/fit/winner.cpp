#include <fmt/format.h>

#include <snug/nas/fit/run_files.hpp>
#include <snug/nas/fit/summary/export_costs.hpp>
#include <snug/nas/fit/winner.hpp>
#include <snug/nas/spaces/architecture_file.hpp>
#include <snug/nn/io/files.hpp>
#include <snug/nn/train/broadcast.hpp>

namespace snug {
namespace {

/// Picks the winner among the finalists, and describes it.
Architecture deliver(Summary& summary, const Problem& problem, const Objective& objective,
                     const Measuring& measuring, const Run& run, RunFolder& folder) {
  const SearchSpace& space = problem.space;
  const Task task = problem.task;
  const Metric& metric = metric_of(task);
  std::vector<Architecture> finalists;
  std::vector<double> scores;
  std::string method;
  const Summary search = parse_file(folder / finalists_file, [&](const std::string& text) {
    const Json saved = parse_json(text);
    for (const Json& finalist : saved.at("finalists")) {
      finalists.push_back(choices_from_json(space, finalist.at("choices")));
      if (finalist.contains("proxy_score")) scores.push_back(finalist["proxy_score"]);
    }
    method = saved.value("method", "with shared weights");
    return Summary{saved.at("result"), saved.at("summary")};
  });
  std::optional<Measurement> measurement;
  const std::size_t rank = folder.once("finalist", [&] {
    const Measuring::Choice choice = measuring.first_in_time(problem, finalists, run.observer);
    measurement = choice.measurement;
    return choice.rank;
  });
  const Architecture& winner = finalists.at(rank);
  const std::string path = folder / architecture_file;
  const Graph graph = space.build(winner, task, Purpose::inference);
  Json architecture = architecture_to_json(space, winner);
  if (kind_of(task).traits().has_input_size) add_input(architecture, {graph[0].shape, task.input.framing});
  write_file(path, to_text(architecture, 2) + '\n');

  summary = {search.json};
  summary.row("winner", space.describe(winner));
  if (const std::string size = space.describe_size(winner); !size.empty()) summary.row("size", size);
  if (!scores.empty()) {
    summary.json["proxy_score"] = scores.at(rank);
    summary.row("proxy score", fmt::format("{} {}; the median random candidate that fits has {}",
                                           metric.format_proxy(scores[rank]), method,
                                           metric.format_proxy(search.json.at("random_proxy_score"))));
  }
  const Costs costs = problem.costs(winner);
  add_costs(summary, costs, objective);
  add_exports(summary, graph, objective);
  if (measurement) add_measurement(summary, *measurement);
  summary.lines.insert(summary.lines.end(), search.lines.begin(), search.lines.end());
  summary.json.update({{"fits", objective.fits(costs)},
                       {"rank", rank + 1},
                       {"genotype", space.describe(winner)},
                       {"architecture", path},
                       {"seconds", run.seconds()}});
  add_baseline(summary, space.baseline(graph, task), objective.device);
  summary.details["graph"] = graph_to_json(graph);
  summary.row("file", path);
  return winner;
}

}  // namespace

Json finalists_to_json(const SearchSpace& space, const SearchResult& result, const Summary& summary) {
  Json saved{{"result", summary.json}, {"summary", summary.lines}};
  for (const Candidate& finalist : result.finalists) {
    saved["finalists"].push_back({{"proxy_score", finalist.proxy_score.value_or(0)},
                                  {"choices", choices_to_json(space, finalist.architecture)}});
    if (finalist.trial_score)
      saved["finalists"].back().update(
          {{"trial_score", *finalist.trial_score}, {"trial_steps", finalist.trial_steps.value_or(0)}});
  }
  for (const auto& [steps, loss, entropy] : result.rounds)
    saved["rounds"].push_back(
        {{"steps", steps}, {"loss", loss}, {"entropy", entropy ? Json(*entropy) : Json()}});
  return saved;
}

Winner choose_winner(const Problem& problem, const Objective& objective, const Measuring& measuring,
                     const Run& run, RunFolder& folder) {
  const SearchSpace& space = problem.space;
  Summary summary;
  const Architecture winner = choices_from_json(
      space, json_from_leader([&] {
        return choices_to_json(space, deliver(summary, problem, objective, measuring, run, folder));
      }));
  return {summary, winner, space.build(winner, problem.task, Purpose::inference)};
}

}  // namespace snug
