#include <algorithm>

#include <snug/nas/exploration.hpp>
#include <snug/nas/forecast/guided_search.hpp>
#include <snug/nas/forecast/race.hpp>
#include <snug/nas/forecast/shortlist.hpp>
#include <snug/nas/signal/signal_forecaster.hpp>
#include <snug/nn/signal/signal_task.hpp>
#include <snug/nn/train/broadcast.hpp>
#include <snug/nn/trainer.hpp>
#include <snug/tensor/error.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

/// A sample takes about a millisecond, and they get about a hundredth of the training to come.
constexpr double min_samples = 200, max_samples = 4000, samples_per_second = 12, samples_per_step = 0.25;
constexpr int max_finalists = 16;
constexpr double steps_share = 0.85;  // of the time for trials; validation takes the rest

std::unique_ptr<Forecaster> forecaster_for(const Dataset& data, const Recipe& recipe) {
  if (&data.kind() == &picture_classification()) return picture_forecaster(data.as<TrainingData>(), recipe);
  if (&data.kind() == &language_modelling()) return text_forecaster(*data.as<const Corpus*>(), recipe);
  if (&data.kind() == &signal_classification()) return signal_forecaster(data.as<SignalExamples>(), recipe);
  fail("search: there is no forecast for this kind of task");
}

class GuidedSearch {
 public:
  GuidedSearch(const Problem& problem, const Dataset& data, SearchSettings settings,
               const SearchObserver& observer)
      : problem_(problem),
        data_(data),
        settings_(std::move(settings)),
        forecaster_(forecaster_for(data, settings_.recipe)),
        observer_(observer),
        guesses_(first_guesses(problem)),
        race_(problem, *forecaster_, settings_, observer),
        loop_(settings_.checkpoints, "forecast", [this](const State& state) { keep(state); }) {}

  SearchResult run() {
    if (samples_ == 0) plan_exploration();
    Outlook outlook(*forecaster_, settings_, seconds_per_cost_, graph_of(guesses_[0]));
    const std::vector<Candidate> ranked = explore_space(outlook);

    std::vector<Finalist> finalists;
    for (const Candidate& candidate : varied_finalists(ranked, problem_, *forecaster_, max_finalists))
      finalists.push_back({candidate, {graph_of(candidate.architecture)}});
    if (!trial_steps_) trial_steps_ = steps_for_trials(finalists);
    const std::vector<Rung> rungs =
        plan_rungs(static_cast<int>(finalists.size()), *trial_steps_, forecaster_->facts().min_trial_steps);
    race_.run(finalists, rungs, outlook);

    rescore_candidates(finalists, outlook);
    list_finalists(finalists, outlook);
    const auto first_guess =
        std::ranges::find(result_.candidates, ranked[0].architecture, &Candidate::architecture);
    result_.first_guess_score = first_guess->proxy_score;
    if (const std::optional<Trial>& trial = finalists[0].prospect.trial) {
      result_.shared_weights = trial->weights;
      result_.round_steps = {*trial_steps_};
      result_.step_ms = 1000 * trial->step_seconds;
    }
    return std::move(result_);
  }

 private:
  /// With what came from the clock, a resumed search explores again to the same result.
  void keep(const State& state) {
    state("samples", samples_);
    state("training_seconds", settings_.training.seconds);
    state("seconds_per_cost", seconds_per_cost_);
    state("trial_steps", trial_steps_);
    state("race", race_);
  }

  double steps_of(const Duration& duration) const {
    return static_cast<double>(total_steps(duration, forecaster_->facts().steps_per_epoch));
  }
  Graph graph_of(const Architecture& architecture) const {
    return problem_.space.build(architecture, problem_.task, Purpose::inference);
  }
  double time_step(const Graph& graph) const {
    return json_from_leader([&] { return step_seconds(graph, data_, settings_.recipe); });
  }

  void plan_exploration() {
    const double seconds = settings_.training.seconds = agreed(settings_.training.seconds);
    const double wanted = seconds * samples_per_second + steps_of(settings_.training) * samples_per_step;
    samples_ = static_cast<int>(std::clamp(wanted, min_samples, max_samples));
    if (seconds == 0) return;
    const Graph graph = graph_of(guesses_[0]);
    seconds_per_cost_ = time_step(graph) / forecaster_->step_cost(graph);
  }

  /// Returns the candidates that fit, the best first.
  std::vector<Candidate> explore_space(const Outlook& outlook) {
    const Scorer forecast = [&](const Architecture&, const Graph& graph) {
      loop_.offer();
      return outlook.score({graph});
    };
    Exploration explored = explore(problem_, forecast,
                                   {.samples = samples_,
                                    .strategy = settings_.strategy,
                                    .controller = settings_.controller,
                                    .seed = settings_.seed,
                                    .examples = best_plain_architectures(problem_, forecast),
                                    .typical_score = outlook.typical_score()});
    // Under a very tight limit, no sample may fit.
    if (explored.ranked().empty()) explored.candidates.push_back(forecast_for(guesses_[0], outlook));
    if (forecaster_->facts().grows_samples) add_grown(explored, outlook);
    result_.candidates = explored.candidates;
    result_.rounds = explored.rounds;
    if (observer_.on_explored) observer_.on_explored(result_.candidates);
    return explored.ranked();
  }

  void add_grown(Exploration& explored, const Outlook& outlook) const {
    constexpr std::size_t most = 32;
    std::vector<Candidate> best = explored.ranked();
    best.resize(std::min(best.size(), most));
    for (const Candidate& candidate : best) {
      const Architecture grown = fill_budget(problem_, candidate.architecture);
      if (std::ranges::count(explored.candidates, grown, &Candidate::architecture) > 0) continue;
      explored.candidates.push_back(forecast_for(grown, outlook));
      explored.candidates.back().round = candidate.round;
    }
  }

  Candidate forecast_for(const Architecture& architecture, const Outlook& outlook) const {
    Candidate candidate{.architecture = architecture, .costs = problem_.costs(architecture), .fits = true};
    outlook.assess(candidate, {graph_of(architecture)}, problem_);
    return candidate;
  }

  /// For all trials together.
  int steps_for_trials(const std::vector<Finalist>& finalists) const {
    constexpr double most = 1e9;
    if (settings_.trained_weights || finalists.size() < 2) return 0;
    if (agreed(settings_.duration.seconds) == 0)
      return static_cast<int>(std::min(steps_of(settings_.duration), most));
    const auto likeliest = std::span(finalists).first(std::min<std::size_t>(finalists.size(), 4));
    double mean_cost = 0;
    for (const Finalist& finalist : likeliest)
      mean_cost += forecaster_->step_cost(finalist.prospect.graph) / static_cast<double>(likeliest.size());
    const Graph& first = finalists[0].prospect.graph;
    const double step = time_step(first) * mean_cost / forecaster_->step_cost(first);
    return static_cast<int>(
        std::clamp(steps_share * agreed(settings_.duration.seconds - clock_.seconds()) / step, 0.0, most));
  }

  /// Brings every candidate's score in line with what the trials have shown, so that each has just one.
  void rescore_candidates(const std::vector<Finalist>& finalists, const Outlook& outlook) {
    for (Candidate& candidate : result_.candidates) {
      const auto finalist = std::ranges::find(finalists, candidate.architecture,
                                              [](const Finalist& f) { return f.candidate.architecture; });
      if (finalist != finalists.end()) {
        candidate = finalist->candidate;
      } else if (candidate.fits && finalists[0].prospect.trial) {
        outlook.assess(candidate, {graph_of(candidate.architecture)}, problem_);
      }
    }
  }

  void list_finalists(const std::vector<Finalist>& finalists, const Outlook& outlook) {
    const Candidate& winner = finalists[0].candidate;
    // A candidate whose forecast is above the winner's is a near twin of a finalist that lost its trial.
    std::vector<Candidate> ranked = Exploration{result_.candidates}.ranked();
    std::erase_if(ranked, [&](const Candidate& other) { return other.reward >= winner.reward; });
    ranked.insert(ranked.begin(), winner);
    const std::vector<Candidate> alternatives = cheaper_alternatives(ranked, problem_);
    result_.pareto_front = pareto_front(alternatives, problem_);

    for (const Finalist& finalist : finalists) result_.finalists.push_back(finalist.candidate);
    if (problem_.objective.latency_limit()) {
      result_.finalists.insert(result_.finalists.end(), alternatives.begin() + 1, alternatives.end());
      result_.finalists.push_back(forecast_for(guesses_.back(), outlook));
    }

    constexpr int random_baselines = 11;
    std::vector<double> scores(random_baselines);
    for (int i = 0; double& score : scores)
      score =
          outlook.score({graph_of(sample_fitting(problem_, guesses_[0], Random(settings_.seed).fork(i++)))});
    result_.random_proxy_score = static_cast<float>(median(scores));
  }

  const Stopwatch clock_;
  const Problem& problem_;
  const Dataset& data_;
  SearchSettings settings_;  // with the time to train that all ranks, and a resumed search, go by
  std::unique_ptr<Forecaster> forecaster_;
  const SearchObserver& observer_;
  std::vector<Architecture> guesses_;
  int samples_ = 0;
  double seconds_per_cost_ = 0;
  std::optional<int> trial_steps_;
  Race race_;
  Checkpoints::Loop loop_;
  SearchResult result_;
};

}  // namespace

SearchResult search_by_forecast(const Problem& problem, const Dataset& data, const SearchSettings& settings,
                                const SearchObserver& observer) {
  return GuidedSearch(problem, data, settings, observer).run();
}

}  // namespace snug
