#include <algorithm>
#include <cmath>
#include <numeric>

#include <snug/nas/transfer/priority_space.hpp>
#include <snug/nn/graph/counts.hpp>
#include <snug/nn/io/json.hpp>
#include <snug/nn/pretrained/ridge.hpp>
#include <snug/nn/tasks/task_kind.hpp>
#include <snug/tensor/statistics.hpp>
#include <snug/tensor/threads.hpp>

namespace snug {
namespace {

constexpr int max_resolutions = 3, max_ranking_height = 128;
constexpr int outlines_for_strategy = 3, samples_per_round = 8, max_finalists = 8;
/// The strategy has only some tens of updates, and rewards that differ by hundredths.
constexpr float controller_learning_rate = 0.01F;
/// The share of the time limit after which no further outline is tried.
constexpr double outlines_share = 0.6;
/// The winner is also fitted to these shares of the budget: for the Pareto front, for a preference for less,
/// and in case a measured latency proves longer than its estimate.
constexpr std::array tighter_shares{0.85, 0.7, 0.5, 0.3};

/// The ridge score judges a cut before fine-tuning, which gains more on a larger cut of a larger network. So
/// the score is multiplied by (the cut's parameters x its source's)^exponent. The exponent is a rough
/// estimate from fine-tuning two MobileNets on four sets of photos.
constexpr double capacity_exponent = 0.05;

/// The ranking of channels hardly depends on the resolution, so it takes a moderate one.
int ranking_height(const std::vector<int>& resolutions) {
  return *(std::ranges::upper_bound(resolutions.begin() + 1, resolutions.end(), max_ranking_height) - 1);
}

/// With half of each group's channels, up to a third of the network's depth.
Cut slim_cut(const Anatomy& anatomy, int resolution) {
  Cut cut = anatomy.uncut(resolution);
  cut.stop = anatomy.stops()[anatomy.stops().size() / 3];
  for (int& width : cut.widths) width = divide_up(width, 2);
  return cut;
}

class CutSearch {
 public:
  CutSearch(std::span<RankedSource> sources, const Subset& pictures, const Task& task,
            const Objective& objective, const CutSearchSettings& settings, const Observer& observer)
      : sources_(sources),
        pictures_(pictures),
        task_(task),
        objective_(objective),
        settings_(settings),
        most_parameters_(std::ranges::max_element(sources, {}, &RankedSource::parameters)->parameters),
        progress_(observer, "searching", "cuts", settings.seconds),
        loop_(settings.checkpoints, "cuts", [this](const State& state) { keep(state); }) {}

  CutSearchResult run() {
    if (!keeps_own_model()) {
      try_outlines();
      if (proposals_.empty()) refuse();
      run_strategy();
    }
    try_tighter_budgets();
    choose_finalists();
    return std::move(result_);
  }

 private:
  /// A resumed search starts again, and finds the scores that it had.
  void keep(const State& state) {
    double seconds = clock_.seconds();
    state("seconds", seconds);
    if (state.restores()) clock_.add(seconds);
    state("scores", scores_);
  }

  bool is_past(double share) const {
    return settings_.seconds && clock_.seconds() > share * *settings_.seconds;
  }

  /// The factor on a cut's ridge score. It is 1 for the largest source, uncut.
  float capacity(const RankedSource& source, const Costs& costs) const {
    const double share = static_cast<double>(costs.parameters) / most_parameters_;
    return static_cast<float>(std::pow(share * source.parameters / most_parameters_, capacity_exponent));
  }

  /// Fits `proposal` to `limits` and scores it. Returns its reward, or nothing if it cannot fit.
  std::optional<float> assess(const Proposal& proposal, const Objective& limits) {
    const std::optional<Cut> cut = proposal.fitted(task_, limits);
    if (!cut) return std::nullopt;
    const RankedSource& source = *proposal.outline.source;
    Candidate candidate{.architecture = source.space.architecture(*cut),
                        .round = static_cast<int>(result_.best.rounds.size()),
                        .fits = true};
    candidate.costs = Problem{source.space, task_, objective_}.costs(candidate.architecture);
    const std::string key =
        std::to_string(&source - sources_.data()) + to_text(candidate.architecture.choices);
    if (!scores_.contains(key))
      scores_[key] = fit_ridge(source.pruner.backbone(*cut), pictures_).smooth_accuracy;
    best_.add(candidate.proxy_score = scores_[key]);
    candidate.reward = static_cast<float>(
        objective_.reward(candidate.costs, scores_[key] * capacity(source, candidate.costs)));
    result_.candidates.push_back({&source, candidate});
    proposals_.push_back(proposal);

    const double by_count = static_cast<double>(result_.best.rounds.size()) * samples_per_round /
                            std::max(settings_.max_samples, 1);
    progress_.update(
        std::min(std::max(by_count, clock_.seconds() / settings_.seconds.value_or(INFINITY)), 1.0),
        static_cast<int>(scores_.size()), best_.text("best proxy"));
    loop_.offer();
    return candidate.reward;
  }

  /// A user's own model stays whole if it fits, and loses only channels if it nearly does, as with a class
  /// more.
  bool keeps_own_model() {
    constexpr double nearly_fits = 1.2;
    RankedSource& source = sources_[0];
    const Cut uncut = source.pruner.anatomy().uncut(settings_.resolutions.back());
    return source.is_own &&
           objective_.fullness(objective_.costs(source.pruner.anatomy().build(uncut, task_))) <=
               nearly_fits &&
           assess({{&source, uncut.resolution, uncut.stop}}, objective_);
  }

  /// The likeliest first, in case time runs out: high resolutions, and late stops. Earlier than a third of
  /// the way, features are too plain, so those stops serve only where nothing else fits.
  void try_outlines() {
    const std::vector<int> descending(settings_.resolutions.rbegin(), settings_.resolutions.rend());
    for (const int resolution : descending) {
      for (RankedSource& source : sources_) {
        const std::vector<int>& stops = source.pruner.anatomy().stops();
        for (Index index = std::ssize(stops) - 1; index >= 0; --index) {
          if (!proposals_.empty() && (3 * index < std::ssize(stops) - 1 || is_past(outlines_share))) break;
          assess({{&source, resolution, stops[index]}}, objective_);
        }
      }
    }
  }

  [[noreturn]] void refuse() const {
    const Anatomy& anatomy = sources_.back().pruner.anatomy();
    const Cut least{settings_.resolutions[0], anatomy.stops()[0], std::vector<int>(anatomy.groups().size())};
    const Costs costs = objective_.costs(anatomy.build(least, task_));
    std::vector<NothingFits::Shortfall> shortfalls;
    for (const Limit& limit : objective_.hard) shortfalls.push_back({limit, limit.resource.used(costs)});
    throw NothingFits(shortfalls, "no cut of the network to start from meets the limits");
  }

  /// The candidates' indices, the best first.
  std::vector<int> ranking() const {
    std::vector<int> order(proposals_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](int index) { return result_.candidates[index].candidate.reward; });
    return order;
  }

  void run_strategy() {
    std::vector<Outline> outlines;
    for (const int index : ranking()) {
      if (outlines.size() < outlines_for_strategy && !proposals_[index].outline.source->harms.empty())
        outlines.push_back(proposals_[index].outline);
    }
    if (outlines.empty()) return;
    const PrioritySpace space(outlines, objective_);
    const Random random = Random(settings_.seed).fork("cuts");
    const std::unique_ptr<Strategy> strategy = make_strategy(
        settings_.strategy, space, {.learning_rate = controller_learning_rate}, random.fork("controller"));
    for (int samples = 0; samples < settings_.max_samples && !is_past(1);) {
      std::vector<Episode> episodes;
      while (episodes.size() < samples_per_round && (episodes.empty() || !is_past(1))) {
        const Architecture sample = strategy->sample(random.fork(samples++));
        const std::optional<float> reward = assess(space.proposal(sample), objective_);
        episodes.push_back({sample, reward.value_or(0), reward.has_value()});
      }
      strategy->learn(episodes);
      result_.best.rounds.push_back({samples, NAN, strategy->entropy()});
    }
  }

  void try_tighter_budgets() {
    const bool prefers_less = std::ranges::any_of(
        objective_.soft, [](const SoftConstraint& soft) { return soft.resource.has_value(); });
    if (sources_[0].is_own && !prefers_less && !objective_.latency_limit()) return;
    const int best = ranking()[0];
    const Proposal proposal = proposals_[best];
    const Costs costs = result_.candidates[best].candidate.costs;
    for (const double share : tighter_shares) {
      Objective tighter = objective_;
      for (const Resource& resource : costs_that_count(objective_)) {
        if (resource.name != resources::ram().name)
          tighter.hard.push_back({resource, share * resource.used(costs)});
      }
      assess(proposal, tighter);
    }
  }

  void choose_finalists() {
    const std::vector<int> order = ranking();
    result_.source = result_.candidates[order[0]].source;
    std::vector<Candidate> own;
    std::vector<double> first_scores;  // from before the strategy has learnt anything
    for (const int index : order) {
      const auto& [source, candidate] = result_.candidates[index];
      if (source == result_.source &&
          std::ranges::count(own, candidate.architecture, &Candidate::architecture) == 0)
        own.push_back(candidate);
      if (candidate.round == 0) first_scores.push_back(candidate.proxy_score.value_or(0));
    }
    SearchResult& best = result_.best;
    best.random_proxy_score = static_cast<float>(median(first_scores));
    // After the winner, each finalist is quicker than the one before.
    for (const Candidate& candidate : own) {
      constexpr double quicker = 0.9;
      if (best.finalists.empty() || static_cast<double>(candidate.costs.macs) <
                                        quicker * static_cast<double>(best.finalists.back().costs.macs))
        best.finalists.push_back(candidate);
    }
    best.finalists.resize(std::min<std::size_t>(best.finalists.size(), max_finalists));
    best.pareto_front = pareto_front(best.finalists, {result_.source->space, task_, objective_});
  }

  std::span<RankedSource> sources_;
  const Subset& pictures_;
  const Task& task_;
  const Objective& objective_;
  const CutSearchSettings& settings_;
  double most_parameters_;  // of any source
  Stopwatch clock_;
  std::map<std::string, float> scores_;  // by source and choices
  std::vector<Proposal> proposals_;      // of each candidate
  CutSearchResult result_;
  BestScore best_{metric_of(task_)};
  StageProgress progress_;
  Checkpoints::Loop loop_;
};

}  // namespace

RankedSource::RankedSource(const PretrainedSource& source, const Subset& pictures,
                           const std::vector<int>& resolutions)
    : is_own(source.is_own),
      pruner(pruner_for(source, pictures, ranking_height(resolutions))),
      space(source.name, pruner.anatomy().graph(), resolutions),
      parameters(static_cast<double>(count(pruner.anatomy().graph()).parameters)) {}

CutSearchResult search_cuts(std::span<RankedSource> sources, const Subset& pictures, const Task& task,
                            const Objective& objective, const CutSearchSettings& settings,
                            const Observer& observer) {
  return CutSearch(sources, pictures, task, objective, settings, observer).run();
}

std::vector<int> resolutions_for_cuts(const Graph& uncut, const Objective& objective, const Task& task,
                                      const std::vector<int>& possible) {
  const Anatomy anatomy(uncut);
  std::vector<int> kept{possible.at(0)};
  while (kept.size() < possible.size() &&
         objective.fits(objective.costs(anatomy.build(slim_cut(anatomy, possible[kept.size()]), task))))
    kept.push_back(possible[kept.size()]);
  return {kept.end() - std::min<Index>(max_resolutions, std::ssize(kept)), kept.end()};
}

}  // namespace snug
