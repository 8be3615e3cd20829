#include <algorithm>
#include <memory>
#include <set>

#include <snug/nas/search.hpp>
#include <snug/nn/learner.hpp>
#include <snug/nn/training_plan.hpp>
#include <snug/tensor/statistics.hpp>

namespace snug {
namespace {

constexpr int finalists = 16, random_baselines = 11;
constexpr double reward_in_steps = 0.35;  // a forward pass beside a whole step, for planning time

/// The batches on which each finalist is scored: more after a longer search.
int closing_batches(double steps) { return static_cast<int>(std::clamp(steps / 200, 1.0, 20.0)); }

class Search {
 public:
  Search(const Problem& problem, const TrainingData& data, const SearchSettings& settings,
         const SearchObserver& observer)
      : problem_(problem),
        data_(data),
        settings_(settings),
        observer_(observer),
        known_fit_(find_fitting(problem)),
        random_(settings.seed),
        normalisation_(measure_normalisation(data.train)),
        learner_(new_learner()),
        strategy_(new_strategy()) {}

  SearchResult run() {
    Pace pace = plan();
    for (int round = 0; round < pace.rounds(); ++round) {
      const int steps = pace.begin_round();
      const bool warming_up = round < std::lround(settings_.warm_up * pace.rounds());
      const float loss = train_weights(pace, steps, warming_up);
      const std::size_t first = result_.candidates.size();
      if (!warming_up) train_strategy(round, pace.rounds(), steps);
      if (observer_.on_round) observer_.on_round(round, loss, std::span(result_.candidates).subspan(first));
    }
    choose_winner();
    result_.round_steps = pace.steps_taken();
    result_.step_ms = median(step_ms_);
    return std::move(result_);
  }

 private:
  Learner new_learner() const {
    return {data_.train,
            normalisation_,
            settings_.recipe,
            {.mode = Mode::shared, .activation_bytes = settings_.activation_bytes},
            random_.fork("learner")};
  }

  std::unique_ptr<Strategy> new_strategy() const {
    if (settings_.strategy == StrategyKind::random) return std::make_unique<RandomStrategy>(problem_.space);
    return std::make_unique<Controller>(problem_.space, settings_.controller, random_.fork("controller"));
  }

  Graph proxy(const Architecture& architecture) const {
    return problem_.space.build(architecture, problem_.task, Purpose::proxy);
  }

  double episodes_per_step() const {
    if (settings_.episodes_per_epoch == 0) return 1;
    return static_cast<double>(settings_.episodes_per_epoch) / learner_.batches().steps_per_epoch();
  }

  Pace plan() const {
    const double reward = reward_in_steps * scoring_batch / learner_.batches().batch();
    const auto trial_step = [this, trial = new_learner()]() mutable {
      trial.step(proxy(problem_.space.uniform(random_.fork("trial").fork(trial.steps()))), {});
    };
    return {
        settings_.duration,
        learner_.batches().steps_per_epoch(),
        {trial_step, 1 + reward * episodes_per_step(),
         [=](double steps) { return reward * closing_batches(steps) * (2 * finalists + random_baselines); }},
        static_cast<int>(std::lround(Pace::least_rounds / (1 - settings_.warm_up)))};
  }

  /// Each step trains one sampled path. Returns the mean loss.
  float train_weights(const Pace& pace, int steps, bool warming_up) {
    float loss_sum = 0;
    for (int step = 0; step < steps; ++step) {
      const Stopwatch clock;
      const Random random = random_.fork("path").fork(learner_.steps());
      if (warming_up)
        known_fit_ = sample_fitting(problem_, known_fit_, random, 10);  // a walk goes on from here
      const Architecture sampled = warming_up ? known_fit_ : strategy_->sample(random);
      Position position = pace.position(step);
      loss_sum += learner_.step(proxy(sampled), position);
      step_ms_.push_back(1000 * clock.seconds());
      if (!warming_up)
        position.round = std::lerp(std::floor(position.round), position.round, weights_share());
      if (observer_.on_progress) observer_.on_progress(position, learner_.steps());
    }
    return loss_sum / static_cast<float>(steps);
  }

  /// Of a round's time, for showing progress.
  double weights_share() const { return 1 / (1 + reward_in_steps * episodes_per_step()); }

  void train_strategy(int round, int rounds, int steps) {
    const int updates = std::max(
        1, static_cast<int>(std::lround(steps * episodes_per_step() / settings_.episodes_per_update)));
    for (int update = 0; update < updates; ++update) {
      // The episodes of an update see the same pictures, so that their differences are the architectures'.
      const Random random = random_.fork("turn").fork(round).fork(update);
      Subset pictures = data_.validation;
      random.fork("pictures").shuffle(pictures.indices);
      pictures = pictures.slice(0, scoring_batch);

      std::vector<Episode> episodes;
      for (int episode = 0; episode < settings_.episodes_per_update; ++episode) {
        const Candidate& candidate =
            result_.candidates.emplace_back(assess(strategy_->sample(random.fork(episode)), round, pictures));
        episodes.push_back({candidate.architecture, candidate.reward});
      }
      strategy_->learn(episodes);
      const double done = std::lerp(weights_share(), 1, (update + 1.0) / updates);
      if (observer_.on_progress) observer_.on_progress({round + done, rounds}, learner_.steps());
    }
  }

  Candidate assess(const Architecture& architecture, int round, const Subset& pictures) {
    Candidate candidate{architecture, round, problem_.costs(architecture)};
    if (!problem_.objective.fits(candidate.costs)) return candidate;  // the reward is zero whatever the score
    const float score = learner_.accuracy(proxy(architecture), pictures);
    candidate.proxy_score = score;
    candidate.reward = static_cast<float>(problem_.objective.reward(candidate.costs, score));
    return candidate;
  }

  bool has_latency_limit() const { return problem_.objective.latency_limit() != nullptr; }

  /// The best of the latest rounds, since older rewards came from weaker weights. Random ones fill any gap.
  std::set<Architecture> pick_finalists() const {
    std::vector<const Candidate*> ranked;
    for (const Candidate& candidate : result_.candidates) {
      if (candidate.proxy_score) ranked.push_back(&candidate);
    }
    const int last_round = result_.candidates.back().round;
    std::ranges::stable_sort(
        ranked, {}, [&](const Candidate* c) { return std::pair((last_round - c->round) / 3, -c->reward); });
    std::set<Architecture> picked;
    for (auto next = ranked.begin(); next != ranked.end() && picked.size() < finalists; ++next)
      picked.insert((*next)->architecture);
    const double of_best = ranked.empty() ? 0 : ranked[0]->costs.latency_ms.value_or(0);
    for (const double share : {0.85, 0.7, 0.55, 0.4}) {
      const auto quick = std::ranges::find_if(
          ranked, [&](const Candidate* c) { return c->costs.latency_ms < share * of_best; });
      if (has_latency_limit() && quick != ranked.end()) picked.insert((*quick)->architecture);
    }
    for (auto gap = std::ssize(picked); gap < finalists; ++gap) {
      picked.insert(sample_fitting(problem_, known_fit_, random_.fork("finalist").fork(gap)));
    }
    return picked;
  }

  /// One batch is a noisy judge, so the finalists are scored again, all on the same pictures. The best of
  /// many scores is flattering, so the figures to report then come from other pictures.
  void choose_winner() {
    const Subset& all = data_.validation;
    const int round = result_.candidates.back().round;
    const int count = std::clamp(all.size() / 2, 1, scoring_batch * closing_batches(learner_.steps()));
    const Subset to_choose = all.slice(0, count), to_report = all.slice(all.size() - count, count);

    std::vector<Candidate> scored;
    for (const Architecture& finalist : pick_finalists())
      scored.push_back(assess(finalist, round, to_choose));
    std::ranges::stable_sort(scored, std::greater(), &Candidate::reward);
    if (has_latency_limit()) scored.push_back({problem_.least(resources::latency())});
    for (const Candidate& finalist : scored) {
      if (Candidate again = assess(finalist.architecture, round, to_report); again.proxy_score)
        result_.finalists.push_back(std::move(again));
    }

    std::vector<double> scores;
    for (int i = 0; i < random_baselines; ++i) {
      const Architecture drawn = sample_fitting(problem_, known_fit_, random_.fork("baseline").fork(i));
      scores.push_back(assess(drawn, round, to_report).proxy_score.value_or(0));
    }
    result_.random_proxy_score = static_cast<float>(median(scores));
  }

  const Problem& problem_;
  const TrainingData& data_;
  const SearchSettings& settings_;
  const SearchObserver& observer_;
  Architecture known_fit_;
  Random random_;
  Normalisation normalisation_;
  Learner learner_;
  std::unique_ptr<Strategy> strategy_;
  std::vector<double> step_ms_;
  SearchResult result_;
};

}  // namespace

SearchSettings short_search(const MapShape& pictures) {
  SearchSettings settings = paper_cnn_search();
  settings.recipe.epochs = 10;
  settings.recipe.schedule = {.peak = 0.1, .warm_up = 0.05};
  settings.recipe.augmentation = short_recipe(pictures).augmentation;

  settings.episodes_per_epoch = 0;
  return settings;
}

SearchSettings paper_cnn_search() {
  return {
      .recipe = {.batch = 128,
                 .epochs = 150,  // ENAS's, which ends the fourth cosine; Cassimon et al. give none
                 .optimiser = {.decay = 1e-4F, .clip = 0.25F},
                 .schedule = {.curve = Schedule::Curve::restarts, .peak = 0.05, .floor = 0.001, .period = 10},
                 .augmentation = {.shift = 4, .flip = true},
                 .start = Start::identity},
      .episodes_per_epoch = 400};
}

Graph largest_proxy(const Problem& problem) {
  const auto proxy = [&](const Architecture& architecture) {
    return problem.space.build(architecture, problem.task, Purpose::proxy);
  };
  return proxy(descend(problem.space, [&](const Architecture& architecture) {
    const Graph graph = proxy(architecture);
    const std::int64_t saved = TrainingPlan(graph, 1, std::numeric_limits<std::int64_t>::max()).saved_bytes;
    return 1 / static_cast<double>(saved + peak_activations(graph));
  }));
}

SearchResult search(const Problem& problem, const TrainingData& data, const SearchSettings& settings,
                    const SearchObserver& observer) {
  return Search(problem, data, settings, observer).run();
}

}  // namespace snug
