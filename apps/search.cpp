#include <algorithm>

#include <fmt/format.h>

#include <snug/apps/commands.hpp>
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

constexpr const char *architecture_file = "architecture.json", *candidates_file = "candidates.jsonl";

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
    const Objective wanted = objective(paper);
    const ImageSet pictures = load_images(run_.data, Split::train);
    const Problem problem{space, task_of(pictures, run_.data), wanted};

    SearchSettings settings = paper ? paper_cnn_search() : short_search(pictures.shape);
    settings.recipe = run_.adjust(settings.recipe);
    settings.duration = run_.remaining(settings.recipe.epochs);
    settings.strategy = strategy_ == "random" ? StrategyKind::random : StrategyKind::reinforce;
    settings.controller.entropy_weight = static_cast<float>(entropy_weight_);
    settings.warm_up = warm_up_.value_or(settings.warm_up);
    if (settings.warm_up > 0.9) fail<InputError>("--warm-up: at most 90%");
    settings.seed = run_.seed;

    RunFolder folder(run_.out, "search", given, {{"data", checksum(pictures)}},
                     {architecture_file, candidates_file});
    if (folder.finished()) return folder.finished()->print(run_.json);

    const SearchResult result = search_in_view(problem, hold_out_validation(pictures), settings);
    const std::string architecture_path = folder / architecture_file;
    write_file(architecture_path, to_text(architecture_to_json(space, result.winner.architecture), 2) + '\n');
    write_file(folder / candidates_file, candidate_lines(space, result.candidates));

    Summary summary = summarise(result, space, wanted);
    summary.json["architecture"] = architecture_path;
    summary.row("next",
                "snug train " + shell_quoted(architecture_path) + " --data " + shell_quoted(run_.data));
    folder.finish(summary);
    summary.print(run_.json);
  }

 private:
  Objective objective(bool paper) const {
    BudgetOptions budget = budget_;
    if (paper && budget.device.empty()) budget.device = "pi3b-paper";
    if (no_limits_ && !budget.objective().hard.empty())
      fail<InputError>("--no-limits cannot go with a limit");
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

  Summary summarise(const SearchResult& result, const CellSpace& space, const Objective& wanted) const {
    const std::string genotype = to_string(space.genotype(result.winner.architecture));
    const float score = result.winner.proxy_score.value_or(0);
    Summary summary;
    summary.row("cells", genotype);
    summary.row("size", fmt::format("--repeats {} --filters {}", space.settings().size.repeats,
                                    space.settings().size.filters));
    summary.row("proxy score",
                fmt::format("{:.3f} with shared weights; the median random candidate that fits has {:.3f}",
                            score, result.random_proxy_score));
    summary.add_costs(result.winner.costs, wanted);
    run_.describe(summary, result.round_steps, result.step_ms);
    summary.json.update({{"fits", wanted.fits(result.winner.costs)},
                         {"proxy_score", score},
                         {"random_proxy_score", result.random_proxy_score},
                         {"candidates", result.candidates.size()},
                         {"genotype", genotype}});
    return summary;
  }

  RunOptions run_;
  BudgetOptions budget_;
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
