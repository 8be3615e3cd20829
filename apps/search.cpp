#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/commands.hpp>
#include <snug/apps/devices.hpp>
#include <snug/apps/options.hpp>
#include <snug/apps/pictures.hpp>
#include <snug/apps/run_folder.hpp>
#include <snug/apps/terminal.hpp>
#include <snug/apps/units.hpp>
#include <snug/nas/architecture_file.hpp>
#include <snug/nas/search.hpp>
#include <snug/nn/graph/files.hpp>
#include <snug/nn/graph/genotype.hpp>

namespace snug {
namespace {

constexpr const char *architecture_file = "architecture.json", *candidates_file = "candidates.jsonl",
                     *finalists_file = "finalists.json";

/// "3-5", or "4" for exactly that many.
std::pair<int, int> parse_blocks(const std::string& text) {
  const std::vector<std::string> ends = split(text, '-');
  if (ends.size() > 2) fail<InputError>("expected a range such as 1-7, got '", text, "'");
  const int fewest = parse_whole(ends.front(), 1, most_blocks);
  return {fewest, parse_whole(ends.back(), fewest, most_blocks)};
}

double fitting_share(std::span<const Candidate> candidates) {
  const auto fitting =
      std::ranges::count_if(candidates, [](const Candidate& c) { return c.proxy_score.has_value(); });
  return static_cast<double>(fitting) / static_cast<double>(candidates.size());
}

SearchResult search_in_view(const Problem& problem, const TrainingData& data,
                            const SearchSettings& settings) {
  Progress progress("searching", "steps", settings.duration.seconds);
  const auto on_round = [&](int round, float loss, std::span<const Candidate> candidates) {
    std::string line = fmt::format("round {:3}  loss {}  ", round + 1,
                                   std::isnan(loss) ? "    -" : fmt::format("{:.3f}", loss));
    if (candidates.empty()) return progress.note(line + "warming up");
    line += fmt::format("{:3.0f}% of {} samples fit", 100 * fitting_share(candidates), candidates.size());
    const std::optional<float> best = std::ranges::max(candidates, {}, &Candidate::proxy_score).proxy_score;
    progress.note(best ? fmt::format("{}  best proxy score {:.3f}", line, *best) : line);
  };
  return search(problem, data, settings,
                {[&](const Position& at, int steps) { progress.update(at.fraction(), steps); }, on_round});
}

std::string candidate_lines(const CellSpace& space, const std::vector<Candidate>& candidates) {
  std::string lines;
  for (const Candidate& candidate : candidates) {
    Json line{{"round", candidate.round + 1},
              {"fits", candidate.proxy_score.has_value()},
              {"reward", candidate.reward}};
    if (candidate.proxy_score) line["proxy_score"] = *candidate.proxy_score;
    line.update(costs_to_json(candidate.costs));
    line["genotype"] = to_string(space.genotype(candidate.architecture));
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
    return join(
        {run_.options(),
         budget_.options(),
         measuring_.options(),
         size_.options(),
         {choice_option("--space", {"cells"}, space_, "What to search"),
          choice_option("--preset", {"paper-cnn"}, preset_,
                        "The budget, sizes and recipe of Cassimon et al."),
          choice_option("--strategy", {"reinforce", "random"}, strategy_, "Who samples (default: reinforce)"),
          flag("--no-limits", no_limits_, "Drop the preset's constraints, and reward accuracy alone"),
          option("--blocks", "A-B", blocks_, parse_blocks, "Blocks in a cell (default: 1-7)"),
          option("--warm-up", "SHARE", warm_up_, parse_share,
                 "Of the rounds that train uniform samples first (default: a third)"),
          option("--accuracy-weight", "X", accuracy_weight_, parse_number, "Of the proxy score (default: 1)"),
          option("--cache-weight", "X", cache_weight_, parse_number,
                 "Of the cache room (default: 0; preset: 1e-13)"),
          option("--entropy-weight", "X", entropy_weight_, parse_number,
                 "Of the controller's entropy (default: 0)")}});
  }

  void run(const Given& given) override {
    const bool paper = preset_ == "paper-cnn";
    const CellSize size = size_.over(paper ? CellSize{6, 36} : CellSize{1, 16});
    const CellSpace space(
        {blocks_.first, blocks_.second, {std::min(size.repeats, 2), std::min(size.filters, 6)}, size});
    const ImageSet pictures = load_images(run_.data, Split::train);
    const Stopwatch profiling;
    const Objective wanted = objective(paper);
    if (run_.duration.seconds > 0)
      run_.duration.seconds += profiling.seconds();  // a first profile is not the search's time
    const Problem problem{space, task_of(pictures, run_.data), wanted};

    RunFolder folder(run_.out, "search", given, {{"data", checksum(pictures)}},
                     {architecture_file, candidates_file, finalists_file});
    if (folder.finished()) return folder.finished()->print(run_.json);
    if (!measuring_.prefix.empty()) measuring_.check();
    if (exists(folder / finalists_file)) {
      say("The search in this folder is done; going on with its finalists.");
    } else {
      search_into(folder, problem, space, hold_out_validation(pictures));
    }

    const Summary summary = deliver(folder, problem, space);
    folder.finish(summary);
    summary.print(run_.json);
  }

 private:
  /// Everything is on disk before any finalist is timed, since that can fail.
  void search_into(const RunFolder& folder, const Problem& problem, const CellSpace& space,
                   const TrainingData& data) const {
    SearchSettings settings = preset_.empty() ? short_search(problem.task.input) : paper_cnn_search();
    settings.recipe = run_.adjust(settings.recipe);
    run_.fit_in_memory(settings.recipe, largest_proxy(problem), data.train.size(), settings.activation_bytes);
    settings.duration = run_.remaining(settings.recipe.epochs);
    settings.strategy = strategy_ == "random" ? StrategyKind::random : StrategyKind::reinforce;
    settings.controller.entropy_weight = static_cast<float>(entropy_weight_);
    settings.warm_up = warm_up_.value_or(settings.warm_up);
    if (settings.warm_up > 0.9) fail<InputError>("--warm-up: at most 90%");
    settings.seed = run_.seed;
    const SearchResult result = search_in_view(problem, data, settings);

    Summary run;
    run_.describe(run, settings.recipe, result.round_steps, result.step_ms);
    run.json.update(
        {{"random_proxy_score", result.random_proxy_score}, {"candidates", result.candidates.size()}});
    Json saved{{"result", run.json}, {"summary", run.lines}};
    for (const Candidate& finalist : result.finalists) {
      saved["finalists"].push_back({{"proxy_score", finalist.proxy_score.value_or(0)},
                                    {"choices", choices_to_json(space, finalist.architecture)}});
    }
    write_file(folder / candidates_file, candidate_lines(space, result.candidates));
    write_file(folder / finalists_file, to_text(saved, 2) + '\n');
  }

  Summary deliver(const RunFolder& folder, const Problem& problem, const CellSpace& space) const {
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
    const std::string path = folder / architecture_file, genotype = to_string(space.genotype(winner));
    write_file(path, to_text(architecture_to_json(space, winner), 2) + '\n');

    Summary summary{run.json};
    summary.row("cells", genotype);
    summary.row("size", fmt::format("--repeats {} --filters {}", space.settings().size.repeats,
                                    space.settings().size.filters));
    summary.row("proxy score",
                fmt::format("{:.3f} with shared weights; the median random candidate that fits has {:.3f}",
                            scores[rank], run.json.at("random_proxy_score").get<double>()));
    const Costs costs = problem.costs(winner);
    summary.add_costs(costs, problem.objective);
    if (measurement) summary.add_measurement(*measurement);
    summary.lines.insert(summary.lines.end(), run.lines.begin(), run.lines.end());
    summary.row("next", "snug train " + shell_quoted(path) + " --data " + shell_quoted(run_.data));
    summary.json.update({{"fits", problem.objective.fits(costs)},
                         {"proxy_score", scores[rank]},
                         {"rank", rank + 1},
                         {"genotype", genotype},
                         {"architecture", path},
                         {"seconds", run_.clock.seconds()}});
    return summary;
  }

  Objective objective(bool paper) const {
    BudgetOptions budget = budget_;
    if (paper && budget.device.empty()) budget.device = "pi3b-paper";
    if (no_limits_ && budget.has_limit()) fail<InputError>("--no-limits cannot go with a limit");
    const bool constrained = paper && !no_limits_;
    if (constrained) {
      budget.latency = budget.latency.value_or(1000);
      budget.ram = budget.ram.value_or(5e6);
    }
    Objective result = budget.objective();
    result.soft = {performance(accuracy_weight_),
                   cache_room(cache_weight_.value_or(constrained ? 1e-13 : 0), result.device)};
    return result;
  }

  RunOptions run_;
  BudgetOptions budget_;
  Measuring measuring_;
  SizeOptions size_;
  std::string space_, preset_, strategy_;
  bool no_limits_ = false;
  std::pair<int, int> blocks_{1, 7};
  double accuracy_weight_ = 1, entropy_weight_ = 0;
  std::optional<double> cache_weight_, warm_up_;
};

}  // namespace

std::unique_ptr<Command> search_command() { return std::make_unique<Search>(); }

}  // namespace snug
