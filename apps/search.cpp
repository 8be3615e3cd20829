#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/commands.hpp>
#include <snug/apps/devices.hpp>
#include <snug/apps/options.hpp>
#include <snug/apps/run_folder.hpp>
#include <snug/apps/search_options.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/apps/units.hpp>
#include <snug/nas/architecture_file.hpp>
#include <snug/nas/recurrent_space.hpp>
#include <snug/nas/search.hpp>
#include <snug/nn/graph/files.hpp>

namespace snug {
namespace {

constexpr const char *architecture_file = "architecture.json", *candidates_file = "candidates.jsonl",
                     *finalists_file = "finalists.json";

std::string format_proxy(const Task& task, double score) {
  return task.text ? fmt::format("perplexity {:.1f}", score) : fmt::format("{:.3f}", score);
}

std::string describe_turn(const Task& task, std::span<const Candidate> candidates) {
  const auto fitting = static_cast<double>(std::ranges::count(candidates, true, &Candidate::fits));
  std::string line = fmt::format("{:3.0f}% of {} samples fit",
                                 100 * fitting / static_cast<double>(candidates.size()), candidates.size());
  if (const auto exploded = std::ranges::count(candidates, true, &Candidate::exploded))
    line += fmt::format(", {} exploded", exploded);
  std::optional<float> best;
  for (const Candidate& candidate : candidates) {
    if (candidate.proxy_score &&
        (!best || (task.text ? candidate.proxy_score < best : candidate.proxy_score > best)))
      best = candidate.proxy_score;
  }
  return best ? line + "  best proxy score " + format_proxy(task, *best) : line;
}

/// The options that give the winner its size.
std::string size_of(const SearchSpace& space, const Architecture& winner) {
  if (const auto* recurrent = dynamic_cast<const RecurrentSpace*>(&space))
    return fmt::format("--hidden {}{}", recurrent->hidden(winner),
                       recurrent->settings().costs_cell_alone ? "; the costs are the cell's alone" : "");
  const CellSize& size = dynamic_cast<const CellSpace&>(space).settings().size;
  return fmt::format("--repeats {} --filters {}", size.repeats, size.filters);
}

SearchResult search_in_view(const Problem& problem, const Dataset& data, const SearchSettings& settings) {
  Progress progress("searching", "steps", settings.duration.seconds);
  const auto on_round = [&](int round, float loss, std::span<const Candidate> candidates) {
    progress.note(fmt::format("round {:3}  loss {}  {}", round + 1,
                              std::isnan(loss) ? "    -" : fmt::format("{:.3f}", loss),
                              candidates.empty() ? "warming up" : describe_turn(problem.task, candidates)));
  };
  return search(problem, data, settings,
                {[&](const Position& at, int steps) { progress.update(at.fraction(), steps); }, on_round});
}

std::string candidate_lines(const SearchSpace& space, const std::vector<Candidate>& candidates) {
  std::string lines;
  for (const Candidate& candidate : candidates) {
    Json line{{"round", candidate.round + 1}, {"fits", candidate.fits}, {"reward", candidate.reward}};
    if (candidate.proxy_score) line["proxy_score"] = *candidate.proxy_score;
    if (candidate.exploded) line["exploded"] = true;
    line.update(costs_to_json(candidate.costs));
    line["genotype"] = space.describe(candidate.architecture);
    lines += to_text(line) + '\n';
  }
  return lines;
}

class Search final : public Command {
 public:
  About about() const override {
    return {"search", "Find the most accurate architecture within a budget",
            "snug search --data cifar-10-batches-bin --params 80k --time 10m --out runs/search"};
  }

  std::vector<Option> options() override {
    return join({run_.options(), search_.options(), measuring_.options()});
  }

  void run(const Given& given) override {
    const Data data(run_.data, search_.is_for_text(run_.data));
    const Stopwatch profiling;
    const Objective objective = search_.objective(data.labels());
    if (run_.duration.seconds > 0)
      run_.duration.seconds += profiling.seconds();  // a first profile is not the search's time
    const std::unique_ptr<SearchSpace> space = search_.space(data.task(), objective);
    const Problem problem{*space, data.task(), objective};

    RunFolder folder(run_.out, "search", given, {{"data", data.checksum()}},
                     {architecture_file, candidates_file, finalists_file});
    if (folder.finished()) return folder.finished()->print(run_.json);
    if (!measuring_.prefix.empty()) measuring_.check();
    if (exists(folder / finalists_file)) {
      say("The search in this folder is done; going on with its finalists.");
    } else {
      search_into(folder, problem, data);
    }

    const Summary summary = deliver(folder, problem);
    folder.finish(summary);
    summary.print(run_.json);
  }

 private:
  /// Everything is on disk before any finalist is timed, since that can fail.
  void search_into(const RunFolder& folder, const Problem& problem, const Data& data) const {
    const SearchSpace& space = problem.space;
    SearchSettings settings = search_.settings(problem.task);
    settings.recipe = run_.adjust(settings.recipe, problem.task);
    run_.fit_in_memory(settings.recipe, largest_proxy(problem), data.size(), settings.activation_bytes);
    settings.duration = run_.remaining(settings.recipe.epochs);
    settings.seed = run_.seed;
    const SearchResult result = search_in_view(problem, data.examples(), settings);

    Summary run;
    run_.describe(run, settings.recipe, result.round_steps, result.step_ms);
    run.json.update(
        {{"random_proxy_score", result.random_proxy_score}, {"candidates", result.candidates.size()}});
    if (problem.task.text) {
      const auto exploded = std::ranges::count(result.candidates, true, &Candidate::exploded);
      run.json.update({{"exploded", exploded}, {"exploded_steps", result.exploded_steps}});
      run.row("exploded", fmt::format("{} of {} samples, and {} training steps, which were left out",
                                      exploded, result.candidates.size(), result.exploded_steps));
    }
    Json saved{{"result", run.json}, {"summary", run.lines}};
    for (const Candidate& finalist : result.finalists) {
      saved["finalists"].push_back({{"proxy_score", finalist.proxy_score.value_or(0)},
                                    {"choices", choices_to_json(space, finalist.architecture)}});
    }
    write_file(folder / candidates_file, candidate_lines(space, result.candidates));
    write_file(folder / finalists_file, to_text(saved, 2) + '\n');
  }

  Summary deliver(const RunFolder& folder, const Problem& problem) const {
    const SearchSpace& space = problem.space;
    std::vector<Architecture> finalists;
    std::vector<double> scores;
    const Summary run = parse_file(folder / finalists_file, [&](const std::string& text) {
      const Json saved = Json::parse(text);
      for (const Json& finalist : saved.at("finalists")) {
        finalists.push_back(choices_from_json(space, finalist.at("choices")));
        scores.push_back(finalist.at("proxy_score"));
      }
      return Summary{saved.at("result"), saved.at("summary")};
    });
    const auto [rank, measurement] = measuring_.first_in_time(problem, finalists);
    const Architecture& winner = finalists.at(rank);
    const std::string path = folder / architecture_file, genotype = space.describe(winner);
    write_file(path, to_text(architecture_to_json(space, winner), 2) + '\n');

    Summary summary{run.json};
    summary.row("winner", genotype);
    summary.row("size", size_of(space, winner));
    summary.row("proxy score",
                fmt::format("{} with shared weights; the median random candidate that fits has {}",
                            format_proxy(problem.task, scores[rank]),
                            format_proxy(problem.task, run.json.at("random_proxy_score"))));
    const Costs costs = problem.costs(winner);
    summary.add_costs(costs, problem.objective);
    if (measurement) summary.add_measurement(*measurement);
    summary.lines.insert(summary.lines.end(), run.lines.begin(), run.lines.end());
    summary.row("next", "snug train " + shell_quoted(path) + " --data " + shell_quoted(run_.data.path));
    summary.json.update({{"fits", problem.objective.fits(costs)},
                         {"proxy_score", scores[rank]},
                         {"rank", rank + 1},
                         {"genotype", genotype},
                         {"architecture", path},
                         {"seconds", run_.clock.seconds()}});
    return summary;
  }

  RunOptions run_;
  SearchOptions search_;
  Measuring measuring_;
};

}  // namespace

std::unique_ptr<Command> search_command() { return std::make_unique<Search>(); }

}  // namespace snug
